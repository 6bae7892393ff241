// Runs one version, and survives whatever it does.
#include "runtime.h"

#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

static sigjmp_buf start;
static volatile enum { Idle, InOriginal, InBlock, InGuard } state;
static long workLimit;
static long dataAccesses;
static double deadline;
static _Thread_local bool isMainThread;
/// The harness's own copies are not the nest's.
static volatile bool isInHarness;

static double secondsOn(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static _Noreturn void stop(Ending ending) {
  state = Idle;
  isInHarness = false;
  trial.ending = ending;
  siglongjmp(start, 1);
}

static void onFault(int signal, siginfo_t *info, void *context) {
  (void)context;
  static atomic_flag isBusy = ATOMIC_FLAG_INIT;
  const bool isNewPage = signal == SIGSEGV && info->si_code > 0 && isInArena(info->si_addr);
  if (isNewPage) {
    while (atomic_flag_test_and_set(&isBusy)) {
    }
    isInHarness = true;
    const bool isMade = pageAt(info->si_addr);
    isInHarness = false;
    atomic_flag_clear(&isBusy);
    if (isMade)
      return;
  }
  if (state == Idle)
    giveUp("the harness failed");
  if (!isMainThread) {
    syscall(SYS_tgkill, getpid(), getpid(), isNewPage ? SIGUSR1 : signal);
    for (;;)
      pause();
  }
  trial.signal = signal;
  stop(isNewPage || signal == SIGUSR1 ? TooLong : Crashed);
}

static void onTick(int signal) {
  (void)signal;
  if (state != Idle && !isInHarness && isMainThread && secondsOn(CLOCK_MONOTONIC) > deadline)
    stop(TooLong);
}

void catchSignals(void) {
  static char stack[1 << 18];
  isMainThread = true;
  sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
  struct sigaction action = {.sa_sigaction = onFault,
                             .sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK};
  sigaddset(&action.sa_mask, SIGALRM);
  const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGUSR1};
  for (size_t index = 0; index < sizeof faults / sizeof *faults; ++index)
    sigaction(faults[index], &action, NULL);
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = onTick, .sa_flags = SA_NODEFER | SA_RESTART},
            NULL);
  const struct timeval tick = {.tv_usec = 250000};
  setitimer(ITIMER_REAL, &(struct itimerval){tick, tick}, NULL);
}

int renestFallBack(void) {
  trial.fellBack = true;
  if (state == InGuard)
    stop(GuardFailed);
  return 0;
}

void renestLocate(int renestVariable, const volatile void *renestGlobal) {
  layout.areas[renestVariable].global = (void *)renestGlobal;
}

/// A guard has no use for large arrays.
static void copyGlobals(bool isInward, bool isForGuard) {
  for (long index = 0; index < layout.areaCount; ++index) {
    const Area *area = &layout.areas[index];
    if (!area->global || (isForGuard && area->elementBytes > pageBytes))
      continue;
    memcpy(isInward ? area->global : renestVariables[index],
           isInward ? renestVariables[index] : area->global, area->elementBytes);
    totalWork += area->elementBytes / 8;
  }
}

static Ending attempt(int version, bool stopsAtGuard) {
  trial.ending = Finished;
  trial.fellBack = false;
  trial.work = dataAccesses = 0;
  for (long area = 0; area < layout.areaCount; ++area) {
    trial.lowest[area] = LONG_MAX;
    trial.highest[area] = LONG_MIN;
  }
  copyGlobals(true, stopsAtGuard);
  if (sigsetjmp(start, 0) == 0) {
    const double begin = secondsOn(CLOCK_MONOTONIC);
    deadline += begin;
    errno = 0;
    state = stopsAtGuard ? InGuard : version == RenestOriginal ? InOriginal : InBlock;
    layout.run(version);
    state = Idle;
    trial.error = errno;
    trial.seconds = secondsOn(CLOCK_MONOTONIC) - begin;
    copyGlobals(false, stopsAtGuard);
  } else if (trial.ending == Crashed || trial.ending == TooLong) {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
  }
  totalWork += trial.work;
  return trial.ending;
}

Ending runVersion(int version, long mostWork, double mostSeconds) {
  workLimit = mostWork;
  deadline = mostSeconds;
  const double before = secondsOn(CLOCK_PROCESS_CPUTIME_ID);
  attempt(version, false);
  // On a busy machine, time spent waiting for the processor is not the nest's.
  const double used = secondsOn(CLOCK_PROCESS_CPUTIME_ID) - before;
  trial.seconds = used < trial.seconds ? used : trial.seconds;
  return trial.ending;
}

bool passesGuard(const Input *input) {
  enum { WorkOfTrial = 100 };
  adjust(input);
  workLimit = 2000000;
  deadline = 1;
  totalWork += WorkOfTrial;
  const Ending ending = attempt(RenestBlock, true);
  return ending == GuardPassed || ending == Finished;
}

/// Notes that the original reaches the first of these bytes that is new, or checks that it did.
/// Returns where to go on.
static const char *reach(const char *address, const char *last) {
  const Page *page = pageAt(address);
  if (!page)
    stop(TooLong);
  const char *limit = last < page->address + pageBytes ? last : page->address + pageBytes;
  while (address < limit && page->reached[address - page->address])
    ++address;
  if (address == limit)
    return limit;
  const Area *area = &layout.areas[page->area];
  const Place place = placeOf(address);
  const bool isOutside = (!area->isArray && place.element != 0) ||
                         (area->lengthKnob >= 0 && !area->holdsPointers && place.element < 0);
  // A guard may read sizes and pointers that the original would come to only later.
  if (isOutside || (state == InBlock && area->isArray && !area->holdsPointers)) {
    trial.stray = address;
    stop(Strayed);
  }
  const char *next = address - place.offset + area->elementBytes;
  next = next < page->address + pageBytes ? next : page->address + pageBytes;
  if (state == InBlock)
    return next;
  if (place.element < trial.lowest[place.area])
    trial.lowest[place.area] = place.element;
  if (place.element > trial.highest[place.area])
    trial.highest[place.area] = place.element;
  const long element = address - place.offset - page->address;
  const long begin = element < 0 ? 0 : element;
  memset(page->reached + begin, 1, next - page->address - begin);
  return next;
}

/// The end of the program's own variables.
extern char _end[]; // NOLINT(readability-identifier-naming)

static void trace(const char *address, size_t bytes, bool isStore) {
  enum { MostDataInGuard = 200 };
  if (state == Idle || isInHarness || !isMainThread)
    return;
  if (++trial.work > workLimit)
    stop(TooLong);
  const bool isOurs = isInArena(address);
  if (state == InGuard) {
    if (!isOurs && address >= _end)
      return;
    const Area *area = isOurs ? &layout.areas[placeOf(address).area] : NULL;
    const bool isData = !area || (area->isArray && !area->holdsPointers);
    if (isStore || (isData && ++dataAccesses > MostDataInGuard + layout.areaCount))
      stop(GuardPassed);
  } else if (isOurs) {
    isInHarness = true;
    for (const char *at = address; at < address + bytes;)
      at = reach(at, address + bytes);
    isInHarness = false;
  }
}

// The compiler's address sanitizer calls these, in its form for kernels, which brings no library.
// NOLINTBEGIN(readability-identifier-naming)
#define TRACE_SIZE(bytes)                                                                          \
  void __asan_load##bytes##_noabort(void *address) { trace(address, bytes, false); }               \
  void __asan_store##bytes##_noabort(void *address) { trace(address, bytes, true); }
TRACE_SIZE(1)
TRACE_SIZE(2)
TRACE_SIZE(4)
TRACE_SIZE(8)
TRACE_SIZE(16)
void __asan_loadN_noabort(void *address, long bytes) { trace(address, bytes, false); }
void __asan_storeN_noabort(void *address, long bytes) { trace(address, bytes, true); }
void __asan_handle_no_return(void) {}
void __asan_before_dynamic_init(const char *file) { (void)file; }
void __asan_after_dynamic_init(void) {}

// The sanitizer leaves copies to the library, so the linker sends them here.
void *__real_memmove(void *to, const void *from, size_t bytes);
void *__real_memset(void *to, int value, size_t bytes);

void *__wrap_memmove(void *to, const void *from, size_t bytes) {
  trace(from, bytes, false);
  trace(to, bytes, true);
  return __real_memmove(to, from, bytes);
}

void *__wrap_memcpy(void *to, const void *from, size_t bytes) {
  return __wrap_memmove(to, from, bytes);
}

void *__wrap_memset(void *to, int value, size_t bytes) {
  trace(to, bytes, true);
  return __real_memset(to, value, bytes);
}
// NOLINTEND(readability-identifier-naming)
