/* The program behind perf-call-chains.txt. It spends nine tenths of its time in grind().
 *
 *     cc -O0 -fno-omit-frame-pointer -o spin spin.c
 *     perf record -g -F 199 -e cpu-clock:u ./spin && perf script --ns
 */
static volatile unsigned long sink;

static void grind(void)
{
    for (unsigned long i = 0; i < 9000000; i++)
        sink = i;
}

static void tidy(void)
{
    for (unsigned long i = 0; i < 1000000; i++)
        sink = i;
}

static void step(void)
{
    grind();
    tidy();
}

int main(void)
{
    for (int i = 0; i < 12; i++)
        step();
    return 0;
}
