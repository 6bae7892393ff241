#include "runtime.h"

#include <math.h>
#include <signal.h>
#include <string.h>

// Null unless the program uses OpenMP.
// NOLINTBEGIN(readability-identifier-naming)
__attribute__((weak)) int omp_get_max_threads(void);
__attribute__((weak)) void omp_set_num_threads(int);
// NOLINTEND(readability-identifier-naming)

static const double secondsForOriginal = 60;

static const Input *compared;
/// For each slot, the largest result, and how far nudging the input moves any result.
static long double largest[MostSlots];
static long double sensitivity[MostSlots];
static bool isStable;

Ending runOriginal(Input *input, long mostWork) {
  for (int round = 0; round < 4; ++round) {
    load(input);
    const Ending ending =
        runVersion(RenestOriginal, mostWork, mostWork == LONG_MAX ? secondsForOriginal : 5);
    bool isInside = true;
    for (long area = 0; area < layout.areaCount; ++area) {
      const long knob = layout.areas[area].lengthKnob;
      if (knob < 0 || trial.highest[area] == LONG_MIN)
        continue;
      if (trial.lowest[area] < 0 || trial.highest[area] >= layout.knobs[knob].most)
        return Strayed;
      if (trial.highest[area] >= input->values[knob]) {
        input->values[knob] = trial.highest[area] + 1;
        isInside = false;
      }
    }
    if (isInside || ending == TooLong)
      return ending;
  }
  return Strayed;
}

static _Noreturn void reportInput(void) {
  printf("\n");
  describeInput("input", compared, true);
  leave();
}

/// Fills the name's empty brackets, from the last.
static void printName(const Cell *cell) {
  const Area *area = &layout.areas[cell->slot->area];
  long indices[3];
  int count = 0;
  if (area->rows > 1)
    indices[count++] = cell->row;
  if (area->isArray)
    indices[count++] = cell->element;
  if (cell->slot->count > 1)
    indices[count++] = cell->repeat;
  int brackets = 0;
  for (const char *at = cell->slot->name; (at = strstr(at, "[]")); ++at)
    ++brackets;
  putchar('`');
  for (const char *at = cell->slot->name; *at; ++at) {
    putchar(*at);
    if (at[0] == '[' && at[1] == ']' && brackets-- <= count)
      printf("%ld", indices[count - brackets - 1]);
  }
  putchar('`');
}

static bool isWhole(const Cell *cell) {
  return cell->at >= 0 && cell->at + cell->slot->bytes <= pageBytes;
}

static long double magnitude(long double value) { return value < 0 ? -value : value; }

static void measureCell(const Page *page, const Cell *cell) {
  const Slot *slot = cell->slot;
  if (!isWhole(cell) || slot->kind >= PointerSlot)
    return;
  const long double expected = numberAt(slot, page->expected + cell->at);
  const long double moved = magnitude(numberAt(slot, page->nudged + cell->at) - expected);
  const long index = slot - layout.slots;
  isStable &= slot->kind == FloatSlot ? isfinite(moved) : moved == 0;
  if (magnitude(expected) > largest[index])
    largest[index] = magnitude(expected);
  if (moved > sensitivity[index])
    sensitivity[index] = moved;
}

/// docs/verify.md states this bound.
static long double boundFor(const Slot *slot) {
  long terms = slot->bytes == sizeof(float) ? 1 << 10 : 1 << 16;
  for (long knob = 0; knob < layout.knobCount; ++knob)
    if (compared->values[knob] > terms)
      terms = compared->values[knob];
  const long index = slot - layout.slots;
  return terms * epsilonOf(slot) * largest[index] + 64 * sensitivity[index];
}

static void compareCell(const Page *page, const Cell *cell) {
  const Slot *slot = cell->slot;
  const long begin = cell->at < 0 ? 0 : cell->at;
  const long end = cell->at + slot->bytes > pageBytes ? pageBytes : cell->at + slot->bytes;
  if (memcmp(page->address + begin, page->expected + begin, end - begin) == 0)
    return;
  const bool isNumber = isWhole(cell) && slot->kind < PointerSlot;
  const long double found = isNumber ? numberAt(slot, page->address + cell->at) : 0;
  const long double expected = isNumber ? numberAt(slot, page->expected + cell->at) : 0;
  const bool hasBound = slot->kind == FloatSlot && layout.changesRounding;
  if (slot->kind == FloatSlot &&
      (hasBound ? magnitude(found - expected) <= boundFor(slot)
                : (isnan(found) && isnan(expected)) ||
                      (found == expected &&
                       (layout.ignoresSignOfZero || !signbit(found) == !signbit(expected)))))
    return;
  printf("differs ");
  printName(cell);
  const int digits = slot->kind != FloatSlot ? 21 : slot->bytes == sizeof(float) ? 9 : 17;
  if (isNumber)
    printf(" is %.*Lg after the block, but %.*Lg after the original", digits, found, digits,
           expected);
  else
    printf(" is not the same after the block as after the original");
  if (hasBound)
    printf("; rounding may explain %.2Lg", boundFor(slot));
  reportInput();
}

static void nameStray(const Page *page, const Cell *cell) {
  if (cell->at + cell->slot->bytes <= trial.stray - page->address)
    return;
  printName(cell);
  printf(", which the original does not");
  reportInput();
}

static _Noreturn void reportEnding(void) {
  printf("differs the block ");
  if (trial.ending == TooLong) {
    printf("does not end, or takes far too much memory");
  } else if (trial.ending == Strayed) {
    printf("reaches ");
    forEachCell(pageAt(trial.stray), nameStray);
    printf("past the end of `%s`", layout.areas[placeOf(trial.stray).area].name);
  } else if (trial.signal == SIGILL || trial.signal == SIGTRAP) {
    printf("overflows, divides by zero or leaves an array's bounds, which the original does not");
  } else {
    printf("crashes: %s", strsignal(trial.signal));
  }
  reportInput();
}

/// Whether the results depend so little on rounding that a bound says something.
static bool measureRounding(long mostWork) {
  const long known = pageCount;
  restore(true);
  isStable = runVersion(RenestOriginal, mostWork, secondsForOriginal) == Finished;
  isStable &= pageCount == known;
  for (long index = 0; index < layout.slotCount; ++index)
    largest[index] = sensitivity[index] = 0;
  for (const Page *page = pages; isStable && page < pages + pageCount; ++page) {
    memcpy(page->nudged, page->address, pageBytes);
    forEachCell(page, measureCell);
  }
  for (long index = 0; index < layout.slotCount; ++index)
    isStable &= sensitivity[index] * 4096 <= largest[index];
  return isStable;
}

/// An original with threads of its own gets only one, because on some inputs they would race.
static void allowThreads(bool isAllowed) {
  static int most;
  if (!omp_set_num_threads)
    return;
  if (most == 0)
    most = omp_get_max_threads();
  omp_set_num_threads(isAllowed ? most : 1);
}

static void runBlock(const Trial *original) {
  allowThreads(true);
  restore(false);
  const long mostWork = original->work == 0 ? LONG_MAX : 100 * original->work + 10000000;
  if (runVersion(RenestBlock, mostWork, 10 + 50 * original->seconds) != Finished)
    reportEnding();
}

Ending compare(Input *input, long mostWork) {
  compared = input;
  allowThreads(false);
  if (layout.changesRounding && input->flavour == Special)
    input->flavour = Mixed;
  const Ending ending = runOriginal(input, mostWork);
  if (ending != Finished)
    return ending;
  const Trial original = trial;
  bool changesSomething = false;
  const long known = pageCount;
  for (const Page *page = pages; page < pages + known; ++page) {
    memcpy(page->expected, page->address, pageBytes);
    changesSomething |= memcmp(page->expected, page->initial, pageBytes) != 0;
  }
  if (layout.changesRounding && !measureRounding(mostWork))
    return Crashed;

  runBlock(&original);
  // OpenMP's library may set errno when it starts, which it does only once.
  if (omp_set_num_threads && trial.error != original.error)
    runBlock(&original);
  const bool mayHaveRaced = trial.fellBack && omp_get_max_threads && omp_get_max_threads() > 1;
  for (const Page *page = pages; !mayHaveRaced && page < pages + pageCount; ++page) {
    if (page >= pages + known)
      memcpy(page->expected, page->initial, pageBytes);
    if (layout.areas[page->area].isCompared &&
        memcmp(page->address, page->expected, pageBytes) != 0)
      forEachCell(page, compareCell);
  }
  if (trial.error != original.error) {
    printf("differs `errno` is %d after the block, but %d after the original", trial.error,
           original.error);
    reportInput();
  }
  ++tally.compared;
  tally.fast += changesSomething && !trial.fellBack;
  const bool fellBack = trial.fellBack;
  trial = original;
  trial.fellBack = fellBack;
  return Finished;
}
