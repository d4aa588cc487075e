cores: all
keep-going: true
# A step's folder is named by a key that covers its data, settings and code.
rerun-triggers: [mtime]
rerun-incomplete: true
# The Snakefile takes an operating-system lock, which a killed run cannot leave behind.
nolock: true
scheduler: greedy
