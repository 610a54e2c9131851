from rocwise.cli.app import run

run()
