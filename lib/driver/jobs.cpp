#include "driver/jobs.h"

#include "llvm/Support/ThreadPool.h"
#include "llvm/Support/raw_ostream.h"

#include <mutex>

namespace renest {

void runJobs(const char *activity, size_t count, const Options &options,
             const std::function<void(size_t)> &job) {
  constexpr const char *eraseLine = "\r\033[K";
  const bool showsProgress = options.showsProgress && count > 1;
  std::mutex terminal;
  size_t done = 0;
  std::vector<std::exception_ptr> thrown(count);
  llvm::DefaultThreadPool pool(llvm::hardware_concurrency(options.jobs));
  for (size_t index = 0; index < count; ++index)
    pool.async([&, index] {
      try {
        job(index);
      } catch (...) { // LLVM is built without exceptions
        thrown[index] = std::current_exception();
      }
      const std::scoped_lock lock(terminal);
      if (showsProgress)
        llvm::errs() << eraseLine << "renest: " << activity << " " << ++done << "/" << count;
    });
  pool.wait();
  if (showsProgress)
    llvm::errs() << eraseLine;
  for (const std::exception_ptr &exception : thrown)
    if (exception)
      std::rethrow_exception(exception);
}

} // namespace renest
