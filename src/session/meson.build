sources = files(
  'why-experiment.c', 'why-frame-analysis.c', 'why-graph-follower.c', 'why-job.c',
  'why-navigation.c', 'why-path-commands.c', 'why-session-explanation.c', 'why-session-findings.c',
  'why-session-frames.c', 'why-session-page.c', 'why-session-path.c', 'why-session-selection.c',
  'why-session-spotlight.c', 'why-session.c', 'why-shared-frames.c', 'why-shared-network.c',
)
