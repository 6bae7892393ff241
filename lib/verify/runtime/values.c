#include "runtime.h"

#include <float.h>
#include <math.h>
#include <string.h>

uint64_t mixed(uint64_t a, uint64_t b) {
  uint64_t bits = (a ^ (a >> 29)) * 0xbf58476d1ce4e5b9U + b + 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31);
}

long double epsilonOf(const Slot *slot) {
  return slot->bytes == sizeof(float)    ? FLT_EPSILON
         : slot->bytes == sizeof(double) ? DBL_EPSILON
                                         : LDBL_EPSILON;
}

static double floatFor(const Slot *slot, const Input *input, uint64_t random) {
  const bool isSingle = slot->bytes == sizeof(float);
  const double fraction = (double)(int64_t)(random >> 11) * 0x1p-53;
  const double sign = random & 1 ? -1 : 1;
  const unsigned pick = random >> 1 & 1023;
  switch (input->flavour) {
  case Positive:
    return 0.25 + fraction;
  case Zeros: // a sum is -0 only if all its terms are
    return input->seed % 2 == 1 ? (mixed(input->seed, slot - layout.slots) & 1 ? -0.0 : 0.0)
                                : sign * 0.0;
  case Special: {
    const double special[] = {0,
                              0,
                              0,
                              1,
                              INFINITY,
                              NAN,
                              isSingle ? FLT_MAX : DBL_MAX,
                              isSingle ? FLT_TRUE_MIN : DBL_TRUE_MIN};
    // Where they are frequent, every long sum is NaN.
    if (pick < (input->seed % 2 == 1 ? 256 : 16))
      return sign * special[pick % 8];
    return sign * fraction;
  }
  default:
    return sign * fraction;
  }
}

static int64_t integerFor(const Slot *slot, const Input *input, uint64_t random) {
  if (slot->knob >= 0 && input->values[slot->knob] != VARIED)
    return input->values[slot->knob];
  if (slot->kind == BoolSlot)
    return (int64_t)(random & 1);
  switch (input->flavour) {
  case Positive:
    return 1 + (int64_t)(random % 100);
  case Zeros:
    return random % 4 == 0;
  case Special:
    if (input->seed % 2 == 1 || slot->bytes <= 2)
      return (int64_t)random;
    return (int64_t)(random % 20001) - (slot->kind == SignedSlot ? 10000 : 0);
  default:
    return (int64_t)(random % 256) - (slot->kind == SignedSlot ? 128 : 0);
  }
}

#define WRITE_AS(type, value) memcpy(to, &(type){(type)(value)}, sizeof(type))

void makeNumber(const Slot *slot, const Input *input, uint64_t random, bool isNudged, char *to) {
  if (slot->kind != FloatSlot) {
    const int64_t value = integerFor(slot, input, random);
    if (slot->bytes == 1)
      WRITE_AS(uint8_t, value);
    else if (slot->bytes == 2)
      WRITE_AS(uint16_t, value);
    else if (slot->bytes == 4)
      WRITE_AS(uint32_t, value);
    else
      WRITE_AS(uint64_t, value);
    return;
  }
  double value = floatFor(slot, input, random);
  if (isNudged)
    value += value * (slot->bytes == sizeof(float) ? FLT_EPSILON : DBL_EPSILON) *
             (mixed(random, 1) & 1 ? 2 : -2);
  if (slot->bytes == sizeof(float))
    WRITE_AS(float, value);
  else if (slot->bytes == sizeof(double))
    WRITE_AS(double, value);
  else
    WRITE_AS(long double, value);
}

#define READ_AS(type) (*(type *)memcpy(&(type){0}, bytes, sizeof(type)))

long double numberAt(const Slot *slot, const char *bytes) {
  if (slot->kind == FloatSlot)
    return slot->bytes == sizeof(float)    ? READ_AS(float)
           : slot->bytes == sizeof(double) ? READ_AS(double)
                                           : READ_AS(long double);
  const uint64_t bits = slot->bytes == 1   ? READ_AS(uint8_t)
                        : slot->bytes == 2 ? READ_AS(uint16_t)
                        : slot->bytes == 4 ? READ_AS(uint32_t)
                                           : READ_AS(uint64_t);
  if (slot->kind != SignedSlot)
    return bits;
  const long unused = 64 - 8 * slot->bytes;
  return (int64_t)(bits << unused) >> unused;
}
