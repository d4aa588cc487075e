# Only what correctness needs, since this profile overrides the user's own.
keep-going: true  # one study's failure does not stop the others
# A step's folder is named by a key that covers its data, settings and code.
rerun-triggers: [mtime]
rerun-incomplete: true
# A run takes an operating-system lock as it starts, which a killed run cannot leave behind.
nolock: true
# The rules decide for themselves which jobs get a process of their own.
force-use-threads: true
