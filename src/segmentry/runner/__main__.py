"""Snakemake, as `segmentry run` starts it."""

from segmentry.common.start_up import collect_seldom

if __name__ == "__main__":
    collect_seldom()
    from snakemake.cli import main

    main()
