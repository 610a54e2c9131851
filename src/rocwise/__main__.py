from rocwise.cli.app import main

main()
