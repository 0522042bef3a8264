sources = files(
  'why-alignment.c', 'why-attribution.c', 'why-band.c', 'why-budget.c', 'why-costs.c',
  'why-diff-text.c', 'why-diff-tree.c', 'why-diff.c', 'why-noise.c', 'why-shared-names.c',
  'why-shift.c', 'why-survey.c', 'why-work.c',
)
