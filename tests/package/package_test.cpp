#include "tests/support/folder.h"

#include <gmock/gmock.h>

namespace renest::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

const std::string buildRoot = RENEST_BUILD_ROOT;

const std::string kernel = R"(#include "size.h"
#include "../common/scale.h"
#include "outside.h"
#include <vector>

void transpose(int n, const std::vector<float> &a, std::vector<float> &b) {
  // renest: interchange(j, i)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      b[j * n + i] = a[i * n + j] * scale;
}

static_assert(__cplusplus > 201703L && FROM_FOLDER + FROM_LANGUAGE + FROM_SOURCE + FROM_SHELL == 4);
static_assert(sizeof(GREETING) == 5 && outsideSize == 100 && generated == 3);
int size() { return SIZE; }
int line() { return __LINE__; }
const char *file() { return __FILE__; }
)";

const std::string program = R"(#include <cstdio>
#include <vector>
void transpose(int n, const std::vector<float> &a, std::vector<float> &b);
int size(), line();
const char *file();
extern "C" int seven(void);
int main() {
  std::vector<float> a{1, 2, 3, 4}, b(4);
  transpose(2, a, b);
  std::printf("%g %d %d %s:%d", b[1], seven(), size(), file(), line());
}
)";

const std::string lists = R"(cmake_minimum_required(VERSION 3.25)
project(user C CXX)
find_package(Renest 0.1 REQUIRED)
add_compile_definitions(FROM_FOLDER)
add_library(settings INTERFACE)
target_compile_features(settings INTERFACE cxx_std_20)
target_include_directories(settings INTERFACE include second ${PROJECT_BINARY_DIR})
target_compile_definitions(settings INTERFACE $<$<COMPILE_LANGUAGE:CXX>:FROM_LANGUAGE> GREETING="a b'")
add_custom_command(OUTPUT generated.h
  COMMAND ${CMAKE_COMMAND} -E copy ${PROJECT_SOURCE_DIR}/generated.in generated.h VERBATIM)
add_executable(app main.cpp generated.h $<$<BOOL:ON>:include/outside.h>)
renest_optimize(app)
target_sources(app PRIVATE src/kernel.cpp src/seven.c)
target_link_libraries(app PRIVATE settings)
target_compile_options(app PRIVATE -Wall -Werror "SHELL:-D FROM_SHELL")
set_property(SOURCE src/kernel.cpp PROPERTY COMPILE_DEFINITIONS FROM_SOURCE)
)";

class Installed : public testing::Test {
protected:
  void SetUp() override {
    folder.outputOf({"cmake", "--install", buildRoot, "--prefix", prefix});
    write("CMakeLists.txt", lists);
    write("main.cpp", program);
    write("generated.in", "enum { generated = 3 };\n");
    write("common/scale.h", "const float scale = 2;\n");
    write("src/kernel.cpp", kernel);
    write("src/seven.c", "#define HEADER \"seven.h\"\n#include HEADER\n");
    write("src/seven.h", "int seven(void) { return 7; }\n");
    // Two headers have one name. Only the kernel's own include may find the one beside it.
    write("src/size.h", "#define SIZE 10\n");
    write("second/size.h", "const int outsideSize = 100;\n");
    write("include/outside.h", "#include \"size.h\"\n#include \"generated.h\"\n");
  }

  void write(const std::string &name, const std::string &text) const {
    folder.write("my project/" + name, text);
  }
  Finished configure(const std::string &generator) const {
    return folder.run({"cmake", "-G", generator, "-S", "my project", "-B", "out",
                       "-DCMAKE_PREFIX_PATH=" + prefix});
  }
  std::string build() const { return folder.outputOf({"cmake", "--build", "out"}); }

  const Folder folder;
  const std::string prefix = folder.path() / "my prefix";
};

TEST_F(Installed, RewritesAFileThatIncludesTheStandardLibrary) {
  folder.write("one.cpp", "#include <vector>\nconst float scale = 2;\n" +
                              kernel.substr(kernel.find("void"),
                                            kernel.find("static_assert") - kernel.find("void")));
  EXPECT_THAT(folder.outputOf({prefix + "/bin/renest", "one.cpp"}), HasSubstr("RENEST_OFF"));
  EXPECT_THAT(folder.read("my prefix/share/man/man1/renest.1"), HasSubstr(".TH"));
  EXPECT_THAT(folder.read("my prefix/share/bash-completion/completions/renest"),
              HasSubstr("--check-stale"));
}

TEST_F(Installed, NamesASourceThatTheTargetLacks) {
  std::string wrong = lists;
  wrong.insert(wrong.find("optimize(app") + 12, " SOURCES src/size.h");
  write("CMakeLists.txt", wrong);
  const Finished finished = configure("Ninja");
  EXPECT_NE(finished.status, 0);
  EXPECT_THAT(finished.err, AllOf(HasSubstr("renest_optimize"), HasSubstr("size.h")));
}

class BuildTime : public Installed, public testing::WithParamInterface<std::string> {};

TEST_P(BuildTime, CompilesCopiesThatFollowTheOriginals) {
  const Finished configured = configure(GetParam());
  ASSERT_EQ(configured.status, 0) << configured;
  build();
  const std::string original = folder.path() / "my project/src/kernel.cpp";
  EXPECT_EQ(folder.outputOf({"out/app"}), "6 7 10 " + original + ":16");
  EXPECT_THAT(folder.outputOf({"grep", "-rl", "RENEST_OFF", "out/renest"}),
              HasSubstr("kernel.cpp"));
  EXPECT_EQ(readFile(original), kernel);
  EXPECT_THAT(build(), Not(HasSubstr("Rewriting")));

  write("src/size.h", "#define SIZE 11\n");
  EXPECT_THAT(build(), AllOf(HasSubstr("Rewriting loops in src/kernel.cpp"),
                             Not(HasSubstr("Rewriting loops in main.cpp"))));
  EXPECT_EQ(folder.outputOf({"out/app"}), "6 7 11 " + original + ":16");

  write("src/kernel.cpp", kernel + "void late() { int unused; }\n");
  const Finished failed = folder.run({"cmake", "--build", "out"});
  EXPECT_NE(failed.status, 0);
  EXPECT_THAT(failed.out + failed.err, HasSubstr(original + ":18:"));
}

INSTANTIATE_TEST_SUITE_P(Generators, BuildTime, testing::Values("Ninja", "Unix Makefiles"));

TEST(Debian, PackageDependsOnTheLibrariesAndHeadersThatRenestLoads) {
  const Folder folder;
  folder.outputOf({"cpack", "--config", buildRoot + "/CPackConfig.cmake", "-D",
                   "CPACK_DEBIAN_FILE_NAME=renest.deb", "-B", folder.path()});
  EXPECT_THAT(folder.outputOf({"dpkg-deb", "--field", "renest.deb", "Depends"}),
              AllOf(HasSubstr("libclang-cpp22"), HasSubstr("libllvm22"), HasSubstr("libgmp10"),
                    HasSubstr("libclang-common-22-dev")));
  EXPECT_THAT(folder.outputOf({"dpkg-deb", "--contents", "renest.deb"}),
              AllOf(HasSubstr("./usr/bin/renest\n"), HasSubstr("RenestConfig.cmake")));
}

} // namespace
} // namespace renest::test
