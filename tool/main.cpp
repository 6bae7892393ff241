#include "driver/diagnostics.h"
#include "driver/run.h"
#include "support/bug.h"
#include "tool/command_line.h"

#include "llvm/Support/Process.h"

#include <csignal>
#include <iostream>

int main(int argc, char **argv) {
  using namespace renest;
  using llvm::sys::Process;
  std::signal(SIGXFSZ, SIG_IGN); // so that the write fails, as on a full disk
  const bool isTerminal = Process::StandardErrHasColors();
  const bool colour = isTerminal && Process::GetEnv("NO_COLOR").value_or("").empty();
  try {
    CommandLine command = parseCommandLine({argv + 1, argv + argc});
    if (command.answer) {
      writeStandardOutput(*command.answer);
      return Done;
    }
    command.options.colour = colour;
    command.options.showsProgress = isTerminal && !command.options.quiet;
    return run(command.options);
  } catch (const Problem &error) {
    std::cerr << fatalError(error, colour);
  } catch (const std::filesystem::filesystem_error &error) {
    std::cerr << fatalError(UserError(error.what()), colour);
  } catch (const std::exception &bug) {
    std::cerr << fatalError(bugReport(bug.what()), colour);
  }
  return Error;
}
