uses = ['view', 'analysis/calls', 'analysis/explain', 'analysis/simulate', 'analysis/compare']
sources = files(
  'why-cell.c',
)
