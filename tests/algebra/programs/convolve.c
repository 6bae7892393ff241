/* Runs `rewritten` against `original`, and against `exact`, which is the same in long double.
 * Prints the largest error, in units of EPSILON * 3 * sqrt(channels) for elements within -1 and 1,
 * and the number of calls in which the block did not run.
 * Whatever lies between rows or pixels is poisoned. */
#include <math.h>
#include <sanitizer/asan_interface.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "functions.h"

struct array {
    ELEMENT *data;
    long double *wide;
    int rows, used, pitch;
};

static unsigned long long state;

/* Rows start on multiples of 8 bytes, so that ASan can poison each gap exactly. */
static struct array filled(int rows, int used)
{
    struct array a = {0, 0, rows, used, used / 2 * 2 + 2};
    a.data = (ELEMENT *)calloc((size_t)(rows * a.pitch), sizeof *a.data);
    a.wide = (long double *)calloc((size_t)(rows * a.pitch), sizeof *a.wide);
    for (int row = 0; row < rows; row++) {
        for (int at = row * a.pitch; at < row * a.pitch + used; at++) {
            state = state * 6364136223846793005ULL + 1442695040888963407ULL;
            a.wide[at] = a.data[at] = (ELEMENT)((double)(state >> 11) / 4503599627370496.0 - 1);
        }
        ASAN_POISON_MEMORY_REGION(a.data + row * a.pitch + used, (size_t)(a.pitch - used) * sizeof *a.data);
    }
    return a;
}

static double worst;
static int unchanged;

static void run(int nf, int nc, int h, int w, int k, int s, int p)
{
    const int n = 2, ih = IS_PADDED ? h : h + 2, iw = IS_PADDED ? w : w + 2;
    struct array weights = filled(1, nf * nc * k * k), bias = filled(1, nf), out[2];
    struct array in = HAS_CHANNELS_LAST ? filled(n * ih * iw, nc) : filled(n * nc * ih, iw);
    for (int i = 0; i < 2; i++) {
        state = 7;
        out[i] = HAS_CHANNELS_LAST ? filled(n * h * w, nf) : filled(n * nf * h, w);
    }
#define CALL(function, field, result) \
    function(n, nf, nc, h, w, ih, iw, in.pitch, out[0].pitch, k, s, p, weights.field, bias.field, in.field, result.field)
    CALL(rewritten, data, out[0]);
    CALL(original, data, out[1]);
    CALL(exact, wide, out[0]);
    int differs = 0;
    for (int row = 0; row < out[0].rows; row++) {
        const int first = row * out[0].pitch;
        differs |= memcmp(out[0].data + first, out[1].data + first, (size_t)out[0].used * sizeof(ELEMENT));
        for (int at = first; at < first + out[0].used; at++) {
            const double error = (double)fabsl(out[0].data[at] - out[0].wide[at]) / (EPSILON * 3 * sqrt(nc));
            worst = isnan(error) ? HUGE_VAL : fmax(error, worst);
        }
    }
    unchanged += !differs;
    const struct array all[] = {weights, bias, in, out[0], out[1]};
    for (int i = 0; i < 5; i++) {
        free(all[i].data);
        free(all[i].wide);
    }
}

int main(void)
{
    /* Filters, channels, rows and columns: whole and partial vectors, blocks, tiles and strips. */
    static const int sizes[][4] = {{1, 1, 3, 5},  {3, 2, 2, 2},  {16, 16, 4, 16}, {9, 17, 5, 19},
                                   {17, 8, 7, 33}, {67, 3, 3, 9}, {2, 67, 6, 7},   {8, 9, 9, 15}};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        run(sizes[i][0], sizes[i][1], sizes[i][2], sizes[i][3], 3, 1, 1);
    for (int margin = 0; margin <= 2; margin++)
        run(9, 9, 6, 18, 3, 1, margin);
    const int skipped = unchanged;
    /* These may be left to the original. */
    run(9, 9, 1, 18, 3, 1, 1);
    run(9, 9, 6, 1, 3, 1, 1);
    run(9, 9, 0, 5, 3, 1, 1);
    run(4, 3, 6, 7, 3, 1, -1);
    run(4, 3, 6, 7, 3, 1, 4);
    run(4, 3, 6, 7, 3, 2, 1);
    run(4, 3, 6, 7, 5, 1, 2);
    printf("%g %d\n", worst, skipped);
    return 0;
}
