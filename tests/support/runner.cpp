// The `main` of the programs that compare.cpp builds. It is built without sanitizers itself.
#include "tests/support/runner.h"

#include <array>
#include <cfenv>
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <random>
#include <string_view>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vector>

using namespace renest::test;

extern "C" {
extern Entry originals[], rewrites[];
int fellBack;
}

void poison(const void *, size_t) __asm__("__asan_poison_memory_region");
void unpoison(const void *, size_t) __asm__("__asan_unpoison_memory_region");

namespace {

struct Input {
  int n, m, p;
  int ld = rowLength;
  /// This array, if any, starts `shift` elements into another one of its type.
  int moved = -1;
  int shift = 0;
};

const std::vector<Input> inputs = {
    {0, 0, 0},
    {0, 5, 3},
    {5, 0, 3},
    {4, 5, 0},
    {1, 1, 1},
    {2, 3, 1},
    {3, 2, 2},
    {7, 9, 3},
    {8, 8, 8},
    {16, 32, 4},
    {17, 19, 13},
    {35, 33, 1},
    {13, 70, 5},
    {70, 11, 2},
    {6, 9, 67},
    {27, 21, 19},
    {29, 27, 26},
    {9, 12, 5, 14},
    {9, 12, 5, 12},
    {11, 13, 4, 7},
    {5, 17, 3, 0},
    {9, 19, 6, rowLength, 1, 0},
    {9, 19, 6, 24, 2, 1},
    {10, 18, 3, rowLength, 3, -3},
    {18, 9, 4, rowLength, 1, rowLength + 1},
};

/// ASan poisons memory in words of eight bytes.
using Word = uint64_t;
constexpr size_t margin = 256;

struct Memory {
  struct {
    Word data[margin + size_t{rowLength} * rowLength + margin];
    char *rows[rowLength];
  } arrays[arrayCount];
  double out[8];
};

Memory memory;
Word *const words = reinterpret_cast<Word *>(&memory);
constexpr size_t wordCount = sizeof memory / sizeof(Word);

/// A word that the original read or wrote.
struct Reached {
  size_t index;
  Word before;
  Word after = 0;
};

struct Expectation {
  Input input;
  std::vector<Reached> reached;
};

std::vector<Reached> trace;
std::array<bool, wordCount> isTraced;
sigjmp_buf onUndefinedBehaviour;

size_t sizeOf(int element) { return std::array<size_t, 6>{8, 4, 4, 4, 2, 1}.at(element); }

template <typename T>
void fill(void *data, size_t count, double low, double high, unsigned seed) {
  constexpr size_t poolSize = 1 << 16;
  static const std::vector<T> pool = [&] {
    std::minstd_rand random(1); // NOLINT(bugprone-random-generator-seed): runs must repeat
    std::vector<T> values(2 * poolSize);
    for (T &value : values)
      value = static_cast<T>(low + (high - low) * random() / std::minstd_rand::max());
    return values;
  }();
  std::memcpy(data, &pool[seed * 7919 % poolSize], count * sizeof(T));
}

} // namespace

/// Functions that own their arrays call these two.
extern "C" void fillElements(void *data, size_t count, int element, int seed) {
  switch (static_cast<Element>(element)) {
  case Element::Double:
    return fill<double>(data, count, -1, 1, seed);
  case Element::Float:
    return fill<float>(data, count, -1, 1, seed);
  case Element::Int:
    return fill<int>(data, count, -100, 100, seed);
  case Element::Unsigned:
    return fill<unsigned>(data, count, 0, 1000, seed);
  case Element::Short:
    return fill<short>(data, count, -300, 300, seed);
  case Element::Byte:
    return fill<unsigned char>(data, count, 0, 255, seed);
  }
}

extern "C" void reach(const void *address);

extern "C" void digestBytes(const void *data, size_t bytes, double *into) {
  reach(into);
  *into += std::hash<std::string_view>()({static_cast<const char *>(data), bytes}) >> 24;
}

namespace {

void fillArrays(const Entry &entry) {
  for (size_t k = 0; k < arrayCount; ++k)
    fillElements(memory.arrays[k].data, std::size(memory.arrays[k].data), entry.arrays[k].element,
                 k);
}

char *firstElement(const Entry &entry, const Input &input, size_t k) {
  const int element = entry.arrays[k].element;
  if (input.moved == static_cast<int>(k))
    for (size_t other = 0; other < arrayCount; ++other)
      if (other != k && entry.arrays[other].element == element)
        return firstElement(entry, input, other) +
               input.shift * static_cast<ptrdiff_t>(sizeOf(element));
  return reinterpret_cast<char *>(memory.arrays[k].data) + margin * sizeOf(element);
}

void call(const Entry &entry, const Input &input) {
  std::array<void *, arrayCount> arrays{};
  for (size_t k = 0; k < arrayCount; ++k) {
    char *first = firstElement(entry, input, k);
    // Rows are in no order of address.
    for (size_t row = 0; row < rowLength; ++row)
      memory.arrays[k].rows[row] = first + (row ^ 5) * input.ld * sizeOf(entry.arrays[k].element);
    arrays[k] = entry.arrays[k].hasRowPointers ? static_cast<void *>(memory.arrays[k].rows) : first;
  }
  using Signature = void(int, int, int, int, void *, void *, void *, void *, double *);
  reinterpret_cast<Signature *>(entry.function)(input.n, input.m, input.p, input.ld, arrays[0],
                                                arrays[1], arrays[2], arrays[3], memory.out);
}

/// False if the original overflowed or made a NaN, so that there is nothing to compare.
bool callIsDefined(const Entry &original, const Input &input) {
  std::feclearexcept(FE_INVALID);
  if (sigsetjmp(onUndefinedBehaviour, 1) != 0)
    return false;
  call(original, input);
  return std::fetestexcept(FE_INVALID) == 0;
}

std::vector<Expectation> observe(const Entry &original) {
  fillArrays(original);
  std::vector<Expectation> expectations;
  std::signal(SIGILL, [](int) { siglongjmp(onUndefinedBehaviour, 1); });
  for (const Input &input : inputs) {
    if (original.isRestrict && input.moved >= 0)
      continue;
    trace.clear();
    const bool isDefined = callIsDefined(original, input);
    for (Reached &word : trace) {
      word.after = words[word.index];
      words[word.index] = word.before;
      isTraced[word.index] = false;
    }
    if (isDefined)
      expectations.push_back({input, trace});
  }
  std::signal(SIGILL, SIG_DFL);
  return expectations;
}

/// What the parent still knows after a child has crashed.
struct Progress {
  Input input;
  int fastCalls;
};

bool meets(const Entry &rewrite, const Expectation &expected) {
  poison(&memory, sizeof memory);
  for (const Reached &word : expected.reached)
    unpoison(words + word.index, sizeof(Word));
  call(rewrite, expected.input);
  bool isSame = true;
  for (const Reached &word : expected.reached) {
    isSame = isSame && words[word.index] == word.after;
    words[word.index] = word.before;
  }
  return isSame;
}

[[noreturn]] void tryInChild(const Entry &rewrite, const std::vector<Expectation> &expectations,
                             Progress &progress) {
  alarm(60);
  dup2(STDOUT_FILENO, STDERR_FILENO);
  for (const Expectation &expected : expectations) {
    progress.input = expected.input;
    fellBack = 0;
    if (!meets(rewrite, expected)) {
      std::puts("the results differ");
      _exit(1);
    }
    progress.fastCalls += !fellBack && expected.input.n > 4 && expected.input.m > 4;
  }
  _exit(0);
}

} // namespace

/// The originals are built with -fsanitize-coverage, and call this before each load and store.
extern "C" void reach(const void *address) {
  const size_t index =
      (reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(words)) / sizeof(Word);
  if (index < wordCount && !isTraced[index]) {
    isTraced[index] = true;
    trace.push_back({index, words[index]});
  }
}

#define TRACE(size)                                                                                \
  [[gnu::alias("reach")]] void load##size(const void *) __asm__("__sanitizer_cov_load" #size);     \
  [[gnu::alias("reach")]] void store##size(const void *) __asm__("__sanitizer_cov_store" #size)
TRACE(1);
TRACE(2);
TRACE(4);
TRACE(8);
TRACE(16);

int main() {
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  auto &progress = *static_cast<Progress *>(
      mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  std::vector<Expectation> expectations;
  int observed = -1;
  for (const Entry *rewrite = rewrites; rewrite->function; ++rewrite) {
    if (rewrite->original != observed) {
      observed = rewrite->original;
      expectations = observe(originals[observed]);
    }
    progress = {};
    const pid_t child = fork();
    if (child == 0)
      tryInChild(*rewrite, expectations, progress);
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0)
      return 1;
    if (WIFSIGNALED(status))
      std::puts(strsignal(WTERMSIG(status)));
    if (const Input &at = progress.input; status != 0) {
      std::printf("with n = %d, m = %d, p = %d, ld = %d", at.n, at.m, at.p, at.ld);
      if (at.moved >= 0)
        std::printf(", and %c at %d elements into another array", 'a' + at.moved, at.shift);
    }
    std::printf("%s%d\n", verdictMark, progress.fastCalls);
  }
}
