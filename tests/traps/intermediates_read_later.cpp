// Hazard: Passes hand values on through local arrays, and only some of those are never read again.
// Also build with: -DTRACE
#include <cstdio>
#include <vector>

using Signal = std::vector<float>;

int declaredBetween(const Signal &x, Signal &y) {
  const int n = static_cast<int>(x.size());
  int i;
  Signal scaled(x.size());
  for (i = 0; i < n; i++)
    scaled[i] = 3 * x[i];
  Signal shifted(scaled.size(), 0.5f);
  for (i = 0; i < n; i++)
    shifted[i] += scaled[i];
  for (i = 0; i < n; i++)
    y[i] = shifted[i] * scaled[i];
  return i;
}

// Each round sets fewer elements than it reads.
void keptFromEarlierRounds(int n, const float *x, float *y) {
  float *held = new float[n];
  for (int count = n; count > 0; count -= 40) {
    for (int i = 0; i < count; i++)
      held[i] = x[i] + static_cast<float>(count);
    for (int i = 0; i < n; i++)
      y[i] += held[i];
  }
  delete[] held;
}

float readByHandler(const Signal &x, Signal &y) {
  Signal doubled(x.size()), traced(x.size());
  try {
    for (size_t i = 0; i < x.size(); i++)
      doubled[i] = 2 * x[i];
    for (size_t i = 0; i < x.size(); i++)
      traced[i] = doubled[i] + 1;
    for (size_t i = 0; i < x.size(); i++)
      y[i] += traced[i];
#ifdef TRACE
    std::printf("%a\n", traced[9]);
#endif
    throw 0;
  } catch (int) {
    return doubled[7];
  }
}

int main() {
  Signal x(131), y(131);
  float next = 0;
  for (float &each : x)
    each = next = next * 0.9f + 1;
  std::printf("%d\n", declaredBetween(x, y));
  keptFromEarlierRounds(131, x.data(), y.data());
  std::printf("%a\n", readByHandler(x, y));
  for (const float each : y)
    std::printf("%a\n", each);
}
