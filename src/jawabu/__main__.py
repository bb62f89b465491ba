from jawabu.cli.app import main

main()
