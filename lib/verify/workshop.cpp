#include "verify/workshop.h"

#include "support/error.h"
#include "support/text.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

#include <array>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <fstream>
#include <spawn.h>
#include <sys/wait.h>
#include <thread>

namespace renest {
namespace {

using namespace std::chrono_literals;

struct EmbeddedFile {
  const char *name;
  const char *text;
};

const EmbeddedFile runtimeFiles[] = {
#include "runtime_files.inc"
};

constexpr std::array stoppingSignals = {SIGINT, SIGTERM, SIGHUP};
std::array<void (*)(int), stoppingSignals.size()> formerHandlers;
volatile std::sig_atomic_t pendingSignal = 0;

std::string contentsOf(const std::filesystem::path &file) {
  const auto buffer = llvm::MemoryBuffer::getFile(file.string());
  return buffer ? (*buffer)->getBuffer().str() : "";
}

std::vector<char *> pointersTo(Words &words) {
  std::vector<char *> pointers;
  for (std::string &word : words)
    pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

Words environmentWith(Words settings) {
  Words all = settings;
  for (char **entry = environ; *entry; ++entry)
    if (llvm::none_of(settings, [&](llvm::StringRef setting) {
          return setting.split('=').first == llvm::StringRef(*entry).split('=').first;
        }))
      all.emplace_back(*entry);
  return all;
}

/// In a process group of its own.
pid_t start(Words command, const std::string &directory, Words environment,
            const std::string &output, const std::string &errors) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  constexpr int writing = O_WRONLY | O_CREAT | O_TRUNC;
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.c_str(), writing, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, errors.c_str(), writing, 0600);
  posix_spawn_file_actions_addchdir_np(&actions, directory.c_str());
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t child = 0;
  const int error = posix_spawnp(&child, command[0].c_str(), &actions, &attributes,
                                 pointersTo(command).data(), pointersTo(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (error != 0)
    throw Refusal("cannot run " + ticked(command[0]) + ": " + std::strerror(error));
  return child;
}

} // namespace

// LLVM's own ExecuteAndWait sets no working folder, and its time limit spares a compiler's
// children.
Workshop::Ended Workshop::run(const Words &command, const std::string &directory,
                              std::chrono::seconds limit, const Words &settings) const {
  Words all = settings;
  all.push_back("TMPDIR=" + root.string());
  const pid_t child =
      start(command, directory, environmentWith(all), root / "output", root / "errors");
  const auto deadline = std::chrono::steady_clock::now() + limit;
  Ended ended;
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    ended.timedOut = std::chrono::steady_clock::now() > deadline;
    if (ended.timedOut || pendingSignal != 0)
      kill(-child, SIGKILL);
    std::this_thread::sleep_for(5ms);
  }
  if (pendingSignal != 0)
    close();
  ended.succeeded = WIFEXITED(status) && WEXITSTATUS(status) == 0;
  ended.output = contentsOf(root / "output");
  ended.errors = contentsOf(root / "errors");
  return ended;
}

std::string Workshop::compile(const Words &command, const std::string &directory) const {
  const Ended ended = run(command, directory, 300s, {"LC_ALL=C"});
  if (ended.succeeded)
    return ended.output;
  if (ended.timedOut)
    throw Refusal(ticked(command[0]) + " takes over five minutes to build the harness");
  const auto lines = llvm::split(ended.errors, '\n');
  const auto error = llvm::find_if(lines, [](llvm::StringRef line) {
    return line.contains("error: ") || line.contains("ld: ");
  });
  const llvm::StringRef line = error == lines.end() ? *lines.begin() : *error;
  throw Refusal(ticked(command[0]) + " cannot build the harness: " +
                (line.contains("error: ") ? line.split("error: ").second : line).str());
}

const Workshop::Compiler &Workshop::compiler(const std::string &program,
                                             const std::string &directory) {
  if (!compilers.contains(program)) {
    const std::string object = newFolder() / "runtime.o";
    compile({program, "-xc", "-std=gnu11", "-D_GNU_SOURCE", "-O1", "-w", "-c", root / "main.c",
             "-o", object},
            directory);
    const std::string macros = compile({program, "-xc", "-E", "-dM", "/dev/null"}, directory);
    compilers[program] = {llvm::StringRef(macros).contains("__clang__"), object};
  }
  return compilers[program];
}

Workshop::Workshop() {
  llvm::SmallString<128> path;
  if (const std::error_code error = llvm::sys::fs::createUniqueDirectory("renest", path))
    throw UserError("cannot make a temporary folder: " + error.message());
  root = std::filesystem::absolute(path.str().str());
  std::filesystem::permissions(root, std::filesystem::perms::owner_all);
  for (auto [signal, former] : llvm::zip(stoppingSignals, formerHandlers))
    if (former = std::signal(signal, [](int caught) { pendingSignal = caught; }); former == SIG_IGN)
      std::signal(signal, SIG_IGN);
  for (const EmbeddedFile &file : runtimeFiles)
    write(root / file.name, file.text);
}

void Workshop::close() const {
  std::error_code ignored;
  std::filesystem::remove_all(root, ignored);
  for (auto [signal, former] : llvm::zip(stoppingSignals, formerHandlers))
    std::signal(signal, former);
  if (pendingSignal != 0)
    std::raise(pendingSignal);
}

std::filesystem::path Workshop::newFolder() {
  const std::filesystem::path folder = root / std::to_string(++folderCount);
  std::filesystem::create_directory(folder);
  return folder;
}

void Workshop::write(const std::filesystem::path &file, std::string_view text) const {
  if (!(std::ofstream(file, std::ios::binary) << text << std::flush))
    throw UserError("cannot write to the temporary folder " + ticked(root));
}

} // namespace renest
