from lexaudit.cli.app import main

main()
