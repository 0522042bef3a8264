sources = files(
  'why-caveats.c',
  'why-changes.c',
  'why-forecast.c',
  'why-outcome.c',
  'why-simulation.c',
  'why-sketch.c',
  'why-slack.c',
  'why-what-if-ranking.c',
  'why-what-if-text.c',
  'why-what-if.c',
)
