# Koordinator with its own gang annotations on every Pod template, which works around D6.
name: koordinator-annotations
extends: koordinator
podAnnotations:
  gang.scheduling.koordinator.sh/name: ${name}
  gang.scheduling.koordinator.sh/min-available: ${minMember}
