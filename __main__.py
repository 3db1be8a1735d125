from gpupools.program import main

main()
