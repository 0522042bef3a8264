sources = files(
  'why-blame.c', 'why-cause-text.c', 'why-census.c', 'why-companion.c', 'why-diagnosis.c',
  'why-explanation-text.c', 'why-explanation.c', 'why-lateness.c',
  'why-meanwhile.c', 'why-name-text.c', 'why-parts.c',
  'why-question.c', 'why-trend.c', 'why-usual.c', 'why-waiter.c',
)
