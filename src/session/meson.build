sources = files(
  'why-graph-follower.c',
  'why-evidence.c', 'why-experiment.c', 'why-frame-analysis.c', 'why-job.c', 'why-navigation.c',
  'why-path-commands.c', 'why-session-explanation.c', 'why-session-frames.c', 'why-session-path.c',
  'why-session-findings.c',
  'why-session-selection.c', 'why-session.c', 'why-shared-frames.c', 'why-shared-network.c',
)
