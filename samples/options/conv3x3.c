/* A 3x3 convolution layer over planes of pixels; those outside the image count as zero. */
void conv3x3(int filters, int channels, int height, int width, const float *weights,
             const float *bias, const float *image, float *result)
{
    for (int f = 0; f < filters; f++) {
        for (int y = 0; y < height; y++) {
            for (int x = 0; x < width; x++) {
                float sum = bias[f];
                for (int c = 0; c < channels; c++) {
                    for (int dy = 0; dy < 3; dy++) {
                        for (int dx = 0; dx < 3; dx++) {
                            int row = y + dy - 1, col = x + dx - 1;
                            if (row >= 0 && row < height && col >= 0 && col < width)
                                sum += weights[((f * channels + c) * 3 + dy) * 3 + dx] *
                                       image[(c * height + row) * width + col];
                        }
                    }
                }
                result[(f * height + y) * width + x] = sum;
            }
        }
    }
}
