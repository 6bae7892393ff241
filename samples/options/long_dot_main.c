#include "driver.h"

double long_dot(int n, const double *a, const double *b);

int main(int argc, char **argv)
{
    bench_init(argc, argv);
    int n = pick(20, 16384, 1237);
    double *a = random_f64(n, -1, 1);
    double *b = random_f64(n, -1, 1);
    double total = 0;

    TIMED(repeats(2000000, 10000), total += long_dot(n, a, b));

    HASH_ARRAY(&total, 1);
    return bench_report();
}
