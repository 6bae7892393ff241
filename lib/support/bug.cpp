#include "support/bug.h"

#include "llvm/Support/CrashRecoveryContext.h"

#include <atomic>
#include <csignal>
#include <cstring>
#include <mutex>
#include <pthread.h>
#include <system_error>

namespace renest {
namespace {

constexpr const char *bugPrefix = "internal error: ";

/// What gcc gives itself.
constexpr size_t stackBytes = 64 << 20;
/// No frame is large enough to step over this.
constexpr size_t guardBytes = 1 << 20;
constexpr size_t handlerStackBytes = 128 << 10;

thread_local bool hasLargeStack = false;
std::atomic<bool> hasCrashed = false;

/// LLVM's handler runs on the thread's own stack, which is no use once that has overflowed.
void installHandlers() {
  llvm::CrashRecoveryContext::Enable();
  struct sigaction action{};
  sigaction(SIGSEGV, nullptr, &action);
  action.sa_flags |= SA_ONSTACK;
  sigaction(SIGSEGV, &action, nullptr);
}

void *startThread(void *work) {
  std::vector<char> handlerStack(handlerStackBytes);
  const stack_t own{.ss_sp = handlerStack.data(), .ss_size = handlerStack.size()};
  stack_t before{};
  sigaltstack(&own, &before);
  hasLargeStack = true;
  (*static_cast<std::function<void()> *>(work))();
  sigaltstack(&before, nullptr);
  return nullptr;
}

void runOnLargeStack(std::function<void()> work) {
  if (hasLargeStack)
    return work();
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stackBytes);
  pthread_attr_setguardsize(&attributes, guardBytes);
  pthread_t thread;
  const int error = pthread_create(&thread, &attributes, startThread, &work);
  pthread_attr_destroy(&attributes);
  if (error != 0)
    throw UserError("cannot start a thread: " + std::generic_category().message(error) +
                    "; try a smaller -j");
  pthread_join(thread, nullptr);
}

} // namespace

void containCrashes(const std::function<void()> &work) {
  static std::once_flag isInstalled;
  std::call_once(isInstalled, installHandlers);
  std::exception_ptr thrown;
  const auto catching = [&] {
    try {
      work();
    } catch (...) { // LLVM is built without exceptions
      thrown = std::current_exception();
    }
  };
  runOnLargeStack([&] {
    constexpr int firstSignalCode = 128;
    if (llvm::CrashRecoveryContext context; !context.RunSafely(catching)) {
      hasCrashed = true;
      thrown = std::make_exception_ptr(std::logic_error(
          std::string("crashed (") + strsignal(context.RetCode - firstSignalCode) + ")"));
    }
  });
  if (thrown)
    std::rethrow_exception(thrown);
}

Problem bugReport(const std::string &bug) {
  return Problem(bugPrefix + bug, {},
                 {{{},
                   "this is a bug in renest; please report it with this message, the function, the "
                   "compiler flags and the output of `renest --version`"}});
}

bool isBugReport(const Problem &problem) {
  return std::string_view(problem.what()).starts_with(bugPrefix);
}

} // namespace renest

// A stack that overflowed inside the allocator would leave its lock held, and the run would hang.
// So these first touch more stack than it needs. AddressSanitizer must have its own.
#ifndef __SANITIZE_ADDRESS__

static void probeStack() {
  constexpr ptrdiff_t allocatorBytes = 16 << 10;
  [[maybe_unused]] const char touched =
      static_cast<volatile char *>(__builtin_frame_address(0))[-allocatorBytes];
}

void *operator new(size_t bytes) {
  probeStack();
  if (void *memory = std::malloc(bytes))
    return memory;
  throw std::bad_alloc();
}

[[gnu::noinline]] void operator delete(void *memory) noexcept {
  probeStack();
  std::free(memory);
}

void operator delete(void *memory, size_t) noexcept { operator delete(memory); }

#else

/// What a crash leaks is no news.
extern "C" int __lsan_is_turned_off() { return renest::hasCrashed ? 1 : 0; }

#endif
