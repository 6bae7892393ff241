#include "driver/files.h"

#include "support/error.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/raw_ostream.h"

#include <unistd.h>

namespace renest {
namespace {

namespace fs = llvm::sys::fs;

void require(std::error_code error, const std::string &action, const std::string &path) {
  if (error)
    throw UserError("cannot " + action + " `" + path + "`: " + error.message());
}

std::error_code writeAll(llvm::raw_fd_ostream &stream, std::string_view text) {
  stream << text;
  stream.flush();
  const std::error_code error = stream.error();
  stream.clear_error();
  return error;
}

} // namespace

std::string readFile(const std::string &path) {
  const auto buffer = llvm::MemoryBuffer::getFile(path, false, false, /*IsVolatile=*/true);
  require(buffer.getError(), "read", shownPath(path));
  return (*buffer)->getBuffer().str();
}

std::string realPath(const FilePath &path) {
  std::error_code error;
  const FilePath absolute = std::filesystem::absolute(path, error);
  const FilePath real = std::filesystem::weakly_canonical(absolute, error);
  return error ? absolute : real;
}

std::string shownPath(const FilePath &realPath) {
  const FilePath relative = realPath.lexically_relative(std::filesystem::current_path());
  return relative.empty() || *relative.begin() == ".." ? realPath : relative;
}

std::optional<FilePath> findUpward(FilePath folder, std::initializer_list<const char *> names) {
  for (;; folder = folder.parent_path()) {
    for (const char *name : names)
      if (fs::exists((folder / name).string()))
        return folder / name;
    if (folder == folder.parent_path())
      return std::nullopt;
  }
}

void writeFile(const std::string &path, std::string_view text,
               std::optional<std::string_view> expected) {
  const auto check = [&](std::error_code error) { require(error, "write", shownPath(path)); };
  fs::file_status old;
  const bool exists = !fs::status(path, old);
  if (path == "-")
    return writeStandardOutput(text);
  if (exists && !fs::is_regular_file(old)) { // a device or a pipe must not be replaced
    std::error_code error;
    llvm::raw_fd_ostream stream(path, error);
    check(error);
    return check(writeAll(stream, text));
  }

  const FilePath real = realPath(path);
  llvm::Expected<fs::TempFile> fresh = fs::TempFile::create(
      (real.parent_path() / ".renest-%%%%%%%%").string(),
      exists ? fs::owner_read | fs::owner_write : fs::all_read | fs::all_write);
  check(llvm::errorToErrorCode(fresh.takeError()));
  llvm::scope_exit discard([&] { llvm::consumeError(fresh->discard()); });
  llvm::raw_fd_ostream stream(fresh->FD, /*shouldClose=*/false);
  check(writeAll(stream, text));
  if (exists) {
    // Only root may give a file away; anyone else becomes its owner, as with any editor.
    std::ignore = fs::changeFileOwnership(fresh->FD, old.getUser(), old.getGroup());
    check(fs::setPermissions(fresh->FD, old.permissions()));
  }
  if (expected) {
    if (fsync(fresh->FD) != 0)
      check(llvm::errnoAsErrorCode());
    if (readFile(real) != *expected)
      throw UserError("`" + shownPath(real) + "` changed while renest ran, so it was not written");
  }
  discard.release();
  check(llvm::errorToErrorCode(fresh->keep(real.string())));
}

void writeStandardOutput(std::string_view text) {
  require(writeAll(llvm::outs(), text), "write", "standard output");
}

} // namespace renest
