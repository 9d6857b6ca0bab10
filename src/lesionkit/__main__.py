from lesionkit.cli.main import main

main()
