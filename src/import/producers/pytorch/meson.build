sources = files(
  'why-pytorch-collectives.c', 'why-pytorch-memory.c', 'why-pytorch-operators.c',
  'why-pytorch-ranks.c', 'why-pytorch-waits.c', 'why-pytorch.c',
)
