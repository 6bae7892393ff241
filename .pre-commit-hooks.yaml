# Both need renest on the PATH. They run on the whole project, because a change to a header can
# make a block in another file stale.
- id: renest-check-stale
  name: renest --check-stale
  description: Fail if a generated block is stale or was edited.
  entry: renest --check-stale .
  language: system
  types_or: [c, c++]
  pass_filenames: false
- id: renest
  name: renest
  description: Rewrite the loop nests that the commit touches.
  entry: renest -i --changed-since HEAD .
  language: system
  types_or: [c, c++]
  pass_filenames: false
