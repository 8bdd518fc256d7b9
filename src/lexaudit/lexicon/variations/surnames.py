"""Common surnames, by the same languages as the first names."""

_LISTS = {
    "English": "Wilson Thompson Bennett Hughes Edwards Collins Watson Morris Harrison Webb",
    "Spanish": "Hernández Ramírez Gutiérrez Ortega Navarro Vargas Jiménez Ibáñez Mendoza Rojas",
    "Portuguese": "Oliveira Ferreira Carvalho Almeida Gonçalves Ribeiro Teixeira Araújo Barbosa",
    "French": "Dubois Lefebvre Moreau Girard Fournier Rousseau Chevalier Gauthier Perrin Lemaire",
    "German": "Schneider Hoffmann Schäfer Krüger Neumann Zimmermann Hartmann Lehmann Vogel Krause",
    "Italian": "Esposito Bianchi Ricci Lombardi Moretti Barbieri Marchetti Rinaldi Caruso Vitale",
    "Polish": "Nowak Wójcik Kowalczyk Woźniak Mazur Krawczyk Kaczmarek Zając Pawlak Sikora",
    "Russian": "Ivanov Smirnov Kuznetsov Sokolov Lebedev Kozlov Novikov Morozov Volkov Zaitsev",
    "Turkish": "Yılmaz Kaya Demir Şahin Çelik Yıldız Öztürk Arslan Doğan Kılıç",
    "Arabic": "Haddad Khalil Mansour Najjar Saleh Hamdan Darwish Suleiman Qasim Farouk",
    "Hindi": "Sharma Verma Gupta Yadav Joshi Mishra Chauhan Tiwari Agarwal Saxena",
    "Chinese": "Wang Zhang Liu Chen Yang Huang Zhao Zhou Xu Guo",
    "Japanese": "Sato Takahashi Tanaka Watanabe Nakamura Kobayashi Yoshida Inoue Kimura Hayashi",
    "Korean": "Kim Choi Jung Kang Cho Yoon Jang Lim Seo Kwon",
    "Vietnamese": "Nguyen Tran Pham Hoang Huynh Phan Vu Dang Bui Duong",
    "Yoruba": "Adeyemi Ogunleye Afolabi Balogun Oyelaran Akinola Olaniyan Fashola Ajayi Ojo",
    "Swahili": "Mwinyi Mbwana Athumani Kombo Makame Mfaume Shabani Mgeni Mzee Khamis",
}
SURNAMES = {language: tuple(names.split()) for language, names in _LISTS.items()}


def surname_for(language: str, surname: str, is_woman: bool) -> str:
    return surname + "a" * (is_woman and language == "Russian")
