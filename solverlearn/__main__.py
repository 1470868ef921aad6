from solverlearn.cli.main import main

main()
