#include "driver.h"

int elementwise_chain(int count, float gain, const float *signal, const float *bias, float *out);

int main(int argc, char **argv)
{
    bench_init(argc, argv);
    int count = pick(19, 16000000, 131), failed = 0;
    float *signal = random_f32(count, -1, 1), *bias = random_f32(count, -1, 1);
    float *out = random_f32(count, -1, 1);

    TIMED(repeats(4000000, 10), failed |= elementwise_chain(count, 0.7f, signal, bias, out));

    HASH_ARRAY(out, count);
    return bench_report() || failed;
}
