from bywhom.cli import main

main()
