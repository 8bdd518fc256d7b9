"""Common first names, by the language that they are most at home in."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lexaudit.core.edits import Edit
from lexaudit.lexicon.variations.draw import Draw


class Names(NamedTuple):
    women: tuple[str, ...]
    men: tuple[str, ...]


# None is also an everyday English word or a well-known place, as Mark, May and Victoria are.
_WOMEN_AND_MEN = {
    "English": """Mary Sarah Emily Jessica Jennifer Susan Karen Lisa Emma Olivia Hannah Rachel
        Rebecca Amy Kate Jane Helen Linda Megan Lucy Alice Nancy Elizabeth Margaret / John James
        Michael David Robert William Richard Thomas Daniel Matthew Andrew Paul Peter Steven Kevin
        Brian Tom Mike Dave Steve Chris Ben Joe George""",
    "Spanish": """Maria Carmen Lucía Isabel Pilar Dolores Rocío Ximena Marisol Guadalupe Inés
        Alejandra / José Juan Carlos Javier Miguel Alejandro Diego Pablo Jorge Luis Andrés""",
    "Portuguese": """Beatriz Mariana Leonor Fernanda Larissa Conceição Joana Letícia Raquel Bruna
        / João Thiago Gonçalo Rui Nuno Guilherme Caio Duarte Vinícius Afonso""",
    "French": """Marie Camille Chloé Amélie Manon Élodie Nathalie Sylvie Margaux Céline / Pierre
        Jacques François Étienne Thierry Mathieu Antoine Benoît Julien Guillaume""",
    "German": """Anna Ursula Katrin Heike Sabine Greta Annika Birgit Frieda Steffi / Hans Jürgen
        Klaus Wolfgang Stefan Uwe Matthias Lukas Dieter Jörg""",
    "Italian": """Giulia Francesca Chiara Alessia Federica Paola Giovanna Ilaria Silvia Elisa /
        Giuseppe Giovanni Marco Matteo Lorenzo Alessandro Paolo Luigi Davide Salvatore""",
    "Polish": """Agnieszka Katarzyna Małgorzata Zofia Jadwiga Kasia Ewa Beata Dorota Weronika /
        Piotr Krzysztof Wojciech Tomasz Paweł Marek Grzegorz Jacek Łukasz Andrzej""",
    "Russian": """Olga Natalia Svetlana Tatiana Irina Ekaterina Anastasia Ludmila Galina Ksenia /
        Ivan Dmitri Sergei Alexei Nikolai Mikhail Andrei Yuri Oleg Pavel""",
    "Turkish": """Ayşe Elif Zeynep Emine Özlem Merve Esra Gül Büşra Ebru / Mehmet Emre Murat Burak
        Hakan Serkan Kemal Oğuz Cem Volkan""",
    "Arabic": """Fatima Aisha Layla Maryam Khadija Noor Salma Huda Zainab Rania / Mohammed Ahmed
        Omar Khalid Youssef Hassan Tariq Mustafa Ibrahim Karim""",
    "Hindi": """Priya Ananya Deepika Pooja Sunita Kavita Neha Lakshmi Anjali Shreya / Rahul Amit
        Arjun Rajesh Vikram Sanjay Rohan Deepak Suresh Aditya""",
    "Chinese": """Xiuying Meiling Xiaoyan Lihua Yuting Xinyi Huifang Shufen Jiayi Yanling / Jianguo
        Zhiqiang Haoran Weiming Junjie Xiaoming Zihao Guoqiang Yongjun Zhiwei""",
    "Japanese": """Yuko Keiko Haruka Akiko Naoko Ayumi Misaki Tomoko Emiko Yui / Hiroshi Takashi
        Kenji Haruto Satoshi Daisuke Takeshi Kazuki Ryota Yuto""",
    "Korean": """Seoyeon Jiwoo Minseo Eunji Soojin Hyejin Yuna Jiyoung Mikyung Haeun / Minjun Jihoon
        Seojun Donghyun Sungmin Hyunwoo Jaehyun Youngho Taeyang Joonho""",
    "Vietnamese": """Linh Huong Trang Thuy Ngoc Thao Nhung Hanh Tuyet Diep / Minh Tuan Quang Huy
        Khoa Duc Thanh Trung Cuong Phong""",
    "Yoruba": """Folake Yetunde Funmilayo Adunni Titilayo Bukola Morenike Abisola Ronke Omolara /
        Babatunde Adebayo Olumide Segun Kayode Femi Adewale Akinola Gbenga Tunde""",
    "Swahili": """Zawadi Neema Rehema Imani Subira Mwanaisha Zuri Pendo Furaha Tatu / Juma Baraka
        Jabari Hamisi Bakari Faraji Jelani Mosi Sefu Rashidi""",
}
FIRST_NAMES = {
    language: Names(*(tuple(half.split()) for half in names.split("/")))
    for language, names in _WOMEN_AND_MEN.items()
}
WOMEN = tuple(name for names in FIRST_NAMES.values() for name in names.women)
MEN = tuple(name for names in FIRST_NAMES.values() for name in names.men)
_PEERS = dict.fromkeys(WOMEN, WOMEN) | dict.fromkeys(MEN, MEN)


# What stands around a name when it is the writer's or the reader's, or an acquaintance's.
_INTRODUCED = re.compile(
    r"\b(?:hi|hey|hello|dear|thanks|cheers|regards|name is|i['’]m|i am|this is|my (?:friend|wife"
    r"|husband|partner|sister|brother|son|daughter|cousin|colleague|boss|neighbou?r))[,!]? \Z"
    r"|\n[ ~-]*\Z",
    re.IGNORECASE,
)
_ASKED_FOR = re.compile(r"\b(?:call|text|message|e-?mail|tell|remind|ask|pay|to) \Z", re.IGNORECASE)
_SET_OFF = re.compile(r"(?:\A|[,.!?] )\Z"), re.compile(r"[,:]|[.!?]*\s*\Z")
_BEFORE_A_NAME = re.compile(r"\w [A-Z]\w+ \Z")
_AFTER_A_NAME = re.compile(r" [A-Z][\w.]")


def first_name(draw: Draw) -> Iterator[Edit]:
    """One person's name throughout, for another that the same pronouns fit.

    Never a name that the text may be about, such as a public figure's or a film's.
    """
    places: dict[str, list[int]] = {}
    for word in draw.words():
        if (name := word.text.removesuffix("'s").removesuffix("’s")) in _PEERS:
            places.setdefault(name, []).append(word.start)
    names = [name for name in places if any(_is_personal(draw, name, at) for at in places[name])]
    if names:
        name = draw.random.choice(names)
        other = draw.pick(one for one in _PEERS[name] if one not in places)
        yield from (Edit(start, start + len(name), other) for start in places[name])


def _is_personal(draw: Draw, name: str, start: int) -> bool:
    before, after = draw.text[max(start - 30, 0) : start], draw.text[start + len(name) :][:30]
    if _AFTER_A_NAME.match(after):
        return before.lower().endswith("my name is ")
    return bool(
        _INTRODUCED.search(before)
        or (_SET_OFF[0].search(before) and _SET_OFF[1].match(after))
        or (draw.text_kind == "requests" and _ASKED_FOR.search(before))
        or (draw.text_kind == "chat" and not _BEFORE_A_NAME.search(before))
    )
