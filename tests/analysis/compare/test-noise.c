/* The statistical tests, against printed tables and sums worked out by hand. */
#include "why-noise.h"

static void test_student(void)
{
    static const struct {
        double t;
        unsigned degrees;
        double tail;
    } table[] = {{0, 3, 0.5},       {1, 1, 0.25},     {6.965, 2, 0.01}, {2.353, 3, 0.05},
                 {4.604, 4, 0.005}, {3.365, 5, 0.01}, {1.943, 6, 0.05}};
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++)
        g_assert_cmpfloat_with_epsilon(why_noise_student_tail(table[i].t, table[i].degrees),
                                       table[i].tail, table[i].tail / 500);
}

/* Fisher's lady has 4 cups of 8 to pick: all are right in 1 way of 70, and three in 16 more. */
static void test_counts(void)
{
    g_assert_cmpfloat_with_epsilon(why_noise_count_chance(4, 4, 0, 4), 1.0 / 70, 1e-9);
    g_assert_cmpfloat_with_epsilon(why_noise_count_chance(3, 4, 1, 4), 17.0 / 70, 1e-9);
    g_assert_cmpfloat_with_epsilon(why_noise_count_chance(0, 4, 0, 4), 1, 1e-9);
    g_assert_cmpfloat_with_epsilon(why_noise_count_chance(1, 10, 0, 90), 0.1, 1e-9);
}

static WhyDifference compare(const WhyTime *old, const WhyTime *new, size_t len,
                             WhyBlockFigure figure)
{
    g_autoptr(WhyMemory) memory = why_memory_new(0);
    WhyDifference difference;
    g_assert_true(
        why_noise_compare(memory, (WhyTimeList[]){{old, len}, {new, len}}, figure, &difference));
    return difference;
}

/* The differences are -500, 9, 10, 11 and 900. With the outer two set to 9 and 11 their squares sum
 * to 4, so t is 10 / sqrt(4 / 6) with 2 degrees, and the tail (1 - t / sqrt(t² + 2)) / 2. */
static void test_trimming(void)
{
    const WhyDifference difference =
        compare((WhyTime[]){1000, 2000, 3000, 4000, 5000},
                (WhyTime[]){1010, 1500, 3009, 4900, 5011}, 5, WHY_BLOCK_MEAN);
    g_assert_cmpfloat(difference.old, ==, 3000);
    g_assert_cmpfloat(difference.change, ==, 10);
    g_assert_cmpfloat_with_epsilon(difference.chance, 0.0033, 0.00001);
}

/* Each block is of two frames, and only the second got longer. */
static void test_figures(void)
{
    WhyTime old[20];
    WhyTime new[20];
    for (int i = 0; i < 20; i++) {
        old[i] = 100;
        new[i] = i % 2 == 0 ? 100 : 120;
    }
    g_assert_cmpfloat(compare(old, new, 20, WHY_BLOCK_P10).change, ==, 0);
    g_assert_cmpfloat(compare(old, new, 20, WHY_BLOCK_P10).chance, ==, 0.5);
    g_assert_cmpfloat(compare(old, new, 20, WHY_BLOCK_MEAN).change, ==, 10);
    g_assert_cmpfloat(compare(old, new, 20, WHY_BLOCK_P95).change, ==, 20);
    g_assert_cmpfloat(compare(old, new, 20, WHY_BLOCK_P95).chance, <, 1e-9);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/noise/student", test_student);
    g_test_add_func("/noise/counts", test_counts);
    g_test_add_func("/noise/trimming", test_trimming);
    g_test_add_func("/noise/figures", test_figures);
    return g_test_run();
}
