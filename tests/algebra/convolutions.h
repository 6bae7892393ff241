// Spellings of a 3x3 convolution, as bodies of one function over elements of type T.
#pragma once

#include <string>

namespace renest::test {

/// `n` images of `h` by `w` outputs, with `nf` filters of `nc` channels. The window has `k` taps
/// and a stride of `s`, and `p` pixels are padded. The input has `ih` by `iw` pixels. Rows, or with
/// channels last pixels, are `ip` elements apart in the input and `op` in the output.
inline const std::string parameters =
    "(int n, int nf, int nc, int h, int w, int ih, int iw, int ip, int op, int k, int s, int p,\n"
    "    const T *weights, const T *bias, const T *in, T *out)";

struct Spelling {
  std::string body;
  /// Otherwise the input is two pixels larger than the output.
  bool isPadded = true;
  bool hasChannelsLast = false;
};

inline const Spelling runTimeWindow = {R"(
  for (int f = 0; f < nf; f++)
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++) {
        T sum = bias[f];
        for (int c = 0; c < nc; c++)
          for (int dy = 0; dy < k; dy++) {
            int row = y * s + dy - p;
            if (row < 0 || row >= ih)
              continue;
            for (int dx = 0; dx < k; dx++) {
              int col = x * s + dx - p;
              if (col >= 0 && col < iw)
                sum += weights[((f * nc + c) * k + dy) * k + dx] * in[(c * ih + row) * ip + col];
            }
          }
        out[(f * h + y) * op + x] = sum;
      }
)"};

inline const Spelling validBatch = {R"(
  for (int b = 0; b < n; b++)
    for (int f = 0; f < nf; f++)
      for (int c = 0; c < nc; c++)
        for (int dy = 0; dy < 3; dy++)
          for (int dx = 0; dx < 3; dx++) {
            const T tap = weights[((f * nc + c) * 3 + dy) * 3 + dx];
            for (int y = 0; y < h; y++)
              for (int x = 0; x < w; x++)
                out[((b * nf + f) * h + y) * op + x] +=
                    in[((b * nc + c) * ih + y + dy) * ip + x + dx] * tap;
          }
)",
                                    false};

inline const Spelling channelsLast = {R"(
  for (int b = 0; b < n; b++)
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++)
        for (int f = 0; f < nf; f++) {
          T sum = 0;
          for (int dy = -1; dy <= 1; dy++)
            for (int dx = -1; dx <= 1; dx++)
              for (int c = 0; c < nc; c++) {
                const int row = y + dy, col = x + dx;
                const T pixel = row < 0 || row >= h || col < 0 || col >= w
                                    ? 0 : in[((b * h + row) * w + col) * ip + c];
                sum += pixel * weights[(((dy + 1) * 3 + dx + 1) * nc + c) * nf + f];
              }
          sum += bias[f];
          out[((b * h + y) * w + x) * op + f] = sum > 0 ? sum : 0;
        }
)",
                                      true, true};

inline const Spelling flippedWithTwoSums = {R"(
  for (int f = 0; f < nf; f++)
    for (int y = h - 1; y >= 0; y--)
      for (int x = 0; x < w; x++) {
        T total = bias[f];
        for (int c = 0; c < nc; c++) {
          T part = 0;
          for (int dy = 2; dy >= 0; dy--)
            for (int dx = 0; dx < 3; dx++) {
              T pixel = 0;
              if (y - dy + 1 >= 0 && y - dy + 1 < h && x - dx + 1 >= 0 && x - dx + 1 < w)
                pixel = in[(c * h + y - dy + 1) * ip + x - dx + 1];
              part += pixel * weights[((f * nc + c) * 3 + dy) * 3 + dx];
            }
          total += part;
        }
        out[(f * h + y) * op + x] += total;
      }
)"};

inline const Spelling clampedWindow = {R"(
  for (int f = 0; f < nf; f++)
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++) {
        out[(f * h + y) * op + x] = 0;
        for (int c = 0; c < nc; c++)
          for (int dy = 1 - y > 0 ? 1 - y : 0; dy < (h + 1 - y < 3 ? h + 1 - y : 3); dy++)
            for (int dx = 1 - x > 0 ? 1 - x : 0; dx < (w + 1 - x < 3 ? w + 1 - x : 3); dx++)
              out[(f * h + y) * op + x] += weights[((f * nc + c) * 3 + dy) * 3 + dx] *
                                           in[(c * h + y + dy - 1) * ip + x + dx - 1];
      }
)"};

inline const Spelling loopsOverPixels = {R"(
  for (int f = 0; f < nf; f++)
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++) {
        T sum = 1;
        for (int c = 0; c < nc; c++)
          for (int row = y - 1; row <= y + 1; row++)
            for (int col = x - 1; col <= x + 1; col++) {
              T pixel;
              if (row >= 0 && row < h && col >= 0 && col < w)
                pixel = in[(c * h + row) * ip + col];
              else
                pixel = 0;
              sum += pixel * weights[(f * nc + c) * 9 + (row - y + 1) * 3 + col - x + 1];
            }
        sum += bias[0];
        out[(f * h + y) * op + x] += sum + bias[f];
      }
)"};

} // namespace renest::test
