#include "driver/units.h"

#include "driver/includes.h"

#include "clang/Tooling/JSONCompilationDatabase.h"

namespace renest {
namespace {

namespace tooling = clang::tooling;

std::unique_ptr<tooling::CompilationDatabase> loadDatabase(const std::string &path) {
  std::string text = readFile(path);
  text.erase(0, lineStart(text, 0));
  std::string error;
  auto database = tooling::JSONCompilationDatabase::loadFromBuffer(
      text, error, tooling::JSONCommandLineSyntax::Gnu);
  if (!database)
    throw UserError("`" + shownPath(path) + "` is not a compilation database: " + error);
  return tooling::inferMissingCompileCommands(
      tooling::expandResponseFiles(std::move(database), llvm::vfs::getRealFileSystem()));
}

void addFlags(ParseRequest &request, const std::vector<std::string> &flags) {
  request.command.insert(llvm::find(request.command, "--"), flags.begin(), flags.end());
}

class UnitFinder {
public:
  explicit UnitFinder(const Options &options) : options(options) {
    if (!options.database.empty())
      databaseFor({});
  }

  std::vector<Compilation> find(Targets &targets) {
    std::vector<Target *> wanted;
    for (Target &target : targets)
      if (target.needsNests && !target.error)
        wanted.push_back(&target);
    if (wanted.empty())
      return {};
    for (const Target &target : targets)
      if (!databaseFor(target.path) && isSourceName(target.path))
        guessed.insert(add(plainCommand(target.path)));

    std::erase_if(wanted, [&](Target *target) {
      return !guessed.contains(target->path) && attachToOwnUnits(*target);
    });
    if (!wanted.empty() && (units.size() > 1 || !units.contains(wanted.front()->path)))
      attachToIncluders(wanted);
    for (Target *target : wanted)
      if (!included.contains(target->path) && !attachToOwnUnits(*target))
        standAlone(*target);

    std::vector<Compilation> used;
    for (auto &[file, unit] : units)
      if (!unit.targets.empty())
        used.push_back(std::move(unit));
    return used;
  }

private:
  const tooling::CompilationDatabase *databaseFor(const FilePath &file) {
    std::optional<FilePath> path = options.database;
    if (options.database.empty() && options.compilerFlags)
      return nullptr;
    if (options.database.empty())
      path =
          findUpward(file.parent_path(), {"compile_commands.json", "build/compile_commands.json"});
    else if (std::filesystem::is_directory(*path))
      *path /= "compile_commands.json";
    if (!path)
      return nullptr;
    std::unique_ptr<tooling::CompilationDatabase> &database = databases[realPath(*path)];
    if (!database) {
      database = loadDatabase(*path);
      for (const tooling::CompileCommand &command : database->getAllCompileCommands())
        if (isSourceName(command.Filename))
          add(requestFor(command));
    }
    return database.get();
  }

  ParseRequest requestFor(const tooling::CompileCommand &command) const {
    ParseRequest request{command.Filename, command.CommandLine, command.Directory};
    if (options.compilerFlags)
      addFlags(request, *options.compilerFlags);
    request.colour = options.colour;
    return request;
  }

  ParseRequest plainCommand(const std::string &file) const {
    return requestFor({std::filesystem::current_path().string(), shownPath(file), {"cc"}, ""});
  }

  std::string add(ParseRequest command) {
    std::string file = realPath(FilePath(command.directory) / command.file);
    // A database may outlive a file.
    if (std::filesystem::exists(file))
      units.emplace(file, Compilation{std::move(command), {}});
    return file;
  }

  bool attachToOwnUnits(Target &target) {
    for (auto &[file, unit] : llvm::make_range(units.equal_range(target.path)))
      unit.targets.push_back(&target);
    return units.contains(target.path);
  }

  void attachToIncluders(const std::vector<Target *> &wanted) {
    IncludeScanner scanner;
    std::vector<Includes> includes;
    std::set<std::string> parts;
    for (const auto &[file, unit] : units) {
      const std::set<std::string> &files = includes.emplace_back(scanner.scan(unit.command)).files;
      parts.insert(files.begin(), files.end());
    }
    for (auto [entry, reached] : llvm::zip(units, includes)) {
      auto &[file, unit] = entry;
      // Such a `.c` file is a header in all but name, and may not compile alone.
      if (guessed.contains(file) && parts.contains(file))
        continue;
      for (Target *target : wanted) {
        if (reached.files.contains(target->path))
          included.insert(target->path);
        else if (!reached.isOpenEnded ||
                 (guessed.contains(target->path) && !parts.contains(target->path)))
          continue;
        unit.targets.push_back(target);
        if (guessed.contains(file))
          target->includers.push_back(file);
      }
    }
  }

  void standAlone(Target &target) {
    const tooling::CompilationDatabase *database = databaseFor(target.path);
    if (database && !target.isNamed)
      return;
    const std::vector<tooling::CompileCommand> inferred =
        database ? database->getCompileCommands(target.path)
                 : std::vector<tooling::CompileCommand>();
    ParseRequest command =
        inferred.empty() ? plainCommand(target.path) : requestFor(inferred.front());
    if (!inferred.empty() && target.path.ends_with(".c")) // the command may be a C++ compiler's
      addFlags(command, {"-xc"});
    if (isSystemHeader(target.path, command))
      return;
    add(std::move(command));
    attachToOwnUnits(target);
  }

  const Options &options;
  std::map<std::string, std::unique_ptr<tooling::CompilationDatabase>> databases;
  /// By the real path of the file that is compiled.
  std::multimap<std::string, Compilation> units;
  /// Files that are taken for translation units by their names alone.
  std::set<std::string> guessed;
  std::set<std::string> included;
};

} // namespace

std::vector<Compilation> findUnits(Targets &targets, const Options &options) {
  return UnitFinder(options).find(targets);
}

} // namespace renest
