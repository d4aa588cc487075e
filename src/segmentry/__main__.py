from segmentry.cli.commands import main

main()
