from gpupools.cli.main import main

main()
