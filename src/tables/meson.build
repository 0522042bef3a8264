sources = files(
  'why-cell.c', 'why-table-of-calls.c', 'why-table-of-causes.c', 'why-table-of-comparisons.c',
  'why-table-of-findings.c', 'why-table-of-gpu.c', 'why-table-of-log.c', 'why-table-of-path.c',
  'why-table-of-samples.c', 'why-table-of-slices.c', 'why-table-of-tasks.c',
  'why-table-of-tracks.c', 'why-table-of-what-if.c', 'why-table-rows.c', 'why-table-writer.c',
  'why-table.c',
)
