#include <stdlib.h>

/* Scales, shifts and rectifies a signal in three passes. Only the last one's result is kept. */
int elementwise_chain(int count, float gain, const float *signal, const float *bias, float *out)
{
    float *scaled = malloc(count * sizeof *scaled);
    float *shifted = malloc(count * sizeof *shifted);
    if (!scaled || !shifted) {
        free(scaled);
        free(shifted);
        return -1;
    }

    for (int i = 0; i < count; i++)
        scaled[i] = gain * signal[i];
    for (int i = 0; i < count; i++)
        shifted[i] = scaled[i] + bias[i];
    for (int i = 0; i < count; i++)
        out[i] = shifted[i] > 0.0f ? shifted[i] : 0.0f;

    free(scaled);
    free(shifted);
    return 0;
}
