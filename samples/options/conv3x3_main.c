#include "../driver.h"

void conv3x3(int filters, int channels, int height, int width, const float *weights,
             const float *bias, const float *image, float *result);

int main(int argc, char **argv)
{
    bench_init(argc, argv);
    int filters = pick(6, 64, 41), channels = pick(5, 64, 37);
    int height = pick(10, 56, 43), width = pick(12, 56, 53);
    float *weights = random_f32(filters * channels * 9, -1, 1);
    float *bias = random_f32(filters, -1, 1);
    float *image = random_f32(channels * height * width, -1, 1);
    float *result = random_f32(filters * height * width, -1, 1);

    TIMED(repeats(710, 20), conv3x3(filters, channels, height, width, weights, bias, image, result));

    HASH_ARRAY(result, filters * height * width);
    return bench_report();
}
