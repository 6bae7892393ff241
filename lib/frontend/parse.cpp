#include "frontend/parse.h"

#include "frontend/command.h"

#include "clang/AST/DeclBase.h"
#include "clang/Driver/CreateInvocationFromArgs.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Frontend/TextDiagnosticPrinter.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "clang/Sema/SemaConsumer.h"

#include <set>

namespace renest {
namespace {

using Files = llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>;

std::string realPathOf(const clang::SourceManager &sources, clang::FileEntryRef file) {
  return sources.getFileManager().getCanonicalName(file).str();
}

class Consumer : public clang::SemaConsumer {
public:
  Consumer(clang::CompilerInstance &compiler, const ParseHooks &hooks, std::exception_ptr &thrown)
      : compiler(compiler), hooks(hooks), thrown(thrown) {}

  bool shouldSkipFunctionBody(clang::Decl *function) override {
    const clang::SourceManager &sources = compiler.getSourceManager();
    return sources.isInSystemHeader(sources.getExpansionLoc(function->getLocation())) &&
           !hooks.needsSystemBody(*function);
  }

  void HandleTranslationUnit(clang::ASTContext &) override {
    if (!hooks.finish || compiler.getDiagnostics().hasErrorOccurred())
      return;
    // Whatever is asked of Sema from here on is not the user's fault.
    compiler.getDiagnostics().setSuppressAllDiagnostics(true);
    try {
      hooks.finish(compiler.getSema());
    } catch (...) { // Clang is built without exceptions
      thrown = std::current_exception();
    }
  }

private:
  clang::CompilerInstance &compiler;
  const ParseHooks &hooks;
  std::exception_ptr &thrown;
};

class Action : public clang::ASTFrontendAction {
public:
  explicit Action(const ParseHooks &hooks) : hooks(hooks) {}

  std::exception_ptr thrown;

protected:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &compiler,
                                                        llvm::StringRef) override {
    if (hooks.start)
      hooks.start(compiler.getPreprocessor());
    return std::make_unique<Consumer>(compiler, hooks, thrown);
  }

private:
  const ParseHooks &hooks;
};

/// Null if the command is no use. Flags that only gcc's version of an option takes are passed over.
std::shared_ptr<clang::CompilerInvocation> invocationFor(const std::vector<std::string> &command,
                                                         const Files &files, std::string &errors) {
  std::vector<const char *> words;
  words.reserve(command.size());
  for (const std::string &word : command)
    words.push_back(word.c_str());
  llvm::raw_string_ostream stream(errors);
  clang::DiagnosticOptions options;
  options.IgnoreWarnings = true;
  clang::TextDiagnosticPrinter printer(stream, options);
  return clang::createInvocation(
      words, {.Diags = clang::CompilerInstance::createDiagnostics(*files, options, &printer, false),
              .VFS = files,
              .RecoverOnError = true});
}

std::vector<std::string> filesRead(const clang::SourceManager &sources) {
  std::set<std::string> paths;
  for (auto file = sources.fileinfo_begin(); file != sources.fileinfo_end(); ++file)
    if (file->second->getBufferIfLoaded())
      paths.insert(realPathOf(sources, file->first));
  return {paths.begin(), paths.end()};
}

ParseResult parseWith(const std::vector<std::string> &command, const Files &files,
                      const ParseRequest &request, const ParseHooks &hooks) {
  ParseResult result;
  std::string flagErrors;
  const auto invocation = invocationFor(command, files, flagErrors);
  if (!invocation)
    return {.diagnostics = flagErrors};
  invocation->getFrontendOpts().DisableFree = false;
  invocation->getFrontendOpts().SkipFunctionBodies = true;
  invocation->getDiagnosticOpts().ShowColors = request.colour;
  invocation->getDiagnosticOpts().UseANSIEscapeCodes = true;
  for (const auto &[path, text] : request.overlays)
    invocation->getPreprocessorOpts().addRemappedFile(
        path, llvm::MemoryBuffer::getMemBuffer(text, path).release());

  llvm::raw_string_ostream stream(result.diagnostics);
  stream.enable_colors(request.colour);
  clang::TextDiagnosticPrinter printer(stream, invocation->getDiagnosticOpts());
  clang::CompilerInstance compiler(invocation);
  compiler.setVirtualFileSystem(files);
  compiler.createDiagnostics(&printer, false);
  compiler.setVerboseOutputStream(std::make_unique<llvm::raw_null_ostream>());
  Action action(hooks);
  result.compiled = compiler.ExecuteAction(action);
  if (action.thrown)
    std::rethrow_exception(action.thrown);
  if (result.compiled)
    result.diagnostics.clear();
  if (compiler.hasSourceManager())
    result.dependencies = filesRead(compiler.getSourceManager());
  return result;
}

} // namespace

ParseResult parse(const ParseRequest &request, const ParseHooks &hooks) {
  // Unlike the shared real file system, this one has a working directory of its own.
  const Files files = llvm::vfs::createPhysicalFileSystem();
  if (!request.directory.empty())
    if (const std::error_code error = files->setCurrentWorkingDirectory(request.directory))
      return {.diagnostics =
                  "error: cannot enter `" + request.directory + "`: " + error.message() + "\n"};
  std::vector<std::vector<std::string>> commands;
  try {
    commands = parsingCommands(request, *files);
  } catch (const UserError &error) {
    return {.diagnostics = std::string("error: ") + error.what() + "\n"};
  }
  ParseResult best;
  for (const std::vector<std::string> &command : commands) {
    ParseResult result = parseWith(command, files, request, hooks);
    if (result.compiled)
      return result;
    // The language with fewer errors is more likely the file's own.
    if (best.diagnostics.empty() || llvm::StringRef(result.diagnostics).count("error: ") <
                                        llvm::StringRef(best.diagnostics).count("error: "))
      best = std::move(result);
  }
  return best;
}

ParseResult checkSyntax(const ParseRequest &request) {
  // Only a system template can instantiate one of the user's, and so bring out an error in it.
  const bool mayHoldTemplates =
      request.overlays.empty() || llvm::any_of(request.overlays, [](const auto &overlay) {
        const llvm::StringRef text = overlay.second;
        return text.contains("template") || text.contains("auto");
      });
  return parse(request, {.needsSystemBody = [&](const clang::Decl &function) {
                 return mayHoldTemplates && function.isTemplated();
               }});
}

std::string realPathOf(const clang::SourceManager &sources, clang::FileID file) {
  const clang::OptionalFileEntryRef entry = sources.getFileEntryRefForID(file);
  return entry ? realPathOf(sources, *entry) : std::string();
}

Location placeOf(const clang::SourceManager &sources, clang::SourceLocation location) {
  const auto [file, offset] = sources.getDecomposedExpansionLoc(location);
  return {realPathOf(sources, file), sources.getLineNumber(file, offset),
          sources.getColumnNumber(file, offset)};
}

} // namespace renest
