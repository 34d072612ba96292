#include <fstream>

#include "checks.hpp"
#include "child_process.hpp"

namespace fusile_test {
namespace {

namespace fs = std::filesystem;

const fs::path samples = FUSILE_TEST_DATA "/npy";

std::string contents(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

std::string little_endian(std::uint64_t number, int bytes) {
  return {reinterpret_cast<const char*>(&number), static_cast<std::size_t>(bytes)};
}

std::uint32_t checksum(const std::string& bytes) {
  std::uint32_t state = ~0U;
  for (const char byte : bytes) {
    state ^= static_cast<unsigned char>(byte);
    for (int bit = 0; bit < 8; ++bit) state = state >> 1 ^ (state % 2 * 0xedb88320);
  }
  return ~state;
}

constexpr int deflated = 8;

struct member {
  std::string name = "x.npy";
  std::string bytes = contents(samples / "f32_v2.npy");
  int method = 0;
  std::size_t claimed_size = bytes.size();
};

/// A zip file that says whatever its members claim.
std::string zip(const std::vector<member>& members) {
  std::string body;
  std::string directory;
  for (const auto& [name, bytes, method, claimed_size] : members) {
    // One closing block of deflate's literal kind.
    const std::string block =
        '\1' + little_endian(bytes.size(), 2) + little_endian(~bytes.size(), 2);
    const std::string packed = method == deflated ? block + bytes : bytes;
    const std::string facts = little_endian(20, 4) + little_endian(method, 6) +
                              little_endian(checksum(bytes), 4) + little_endian(packed.size(), 4) +
                              little_endian(claimed_size, 4) + little_endian(name.size(), 4);
    directory.append("PK\1\2").append(little_endian(20, 2)).append(facts).append(10, '\0');
    directory.append(little_endian(body.size(), 4)).append(name);
    body.append("PK\3\4").append(facts).append(name).append(packed);
  }
  const std::string count = little_endian(members.size(), 2);
  return body + directory + "PK\5\6" + little_endian(0, 4) + count + count +
         little_endian(directory.size(), 4) + little_endian(body.size(), 6);
}

class Npz : public testing::Test {
 protected:
  fu::named_arrays load_bytes(const std::string& bytes) const {
    std::ofstream(path, std::ios::binary) << bytes;
    return fu::load_npz(path);
  }

  scratch_folder folder;
  fs::path path = folder.path() / "made.npz";
};

TEST_F(Npz, LoadsWhatNumpySaved) {
  const fu::named_arrays plain = fu::load_npz(samples / "two_stored.npz");
  EXPECT_EQ(plain.size(), 2U);
  EXPECT_TRUE(matches(plain.at("x"), {fu::f32, {2, 2}, {1, 2, 3, 4}}));
  EXPECT_TRUE(matches(plain.at("y"), listed(fu::i64, {1, 2, 3})));

  const fu::named_arrays packed = fu::load_npz(samples / "two_deflated.npz", fu::device("cpu"));
  EXPECT_EQ(packed.at("weights").device().id(), "cpu");
  EXPECT_EQ(packed.at("weights").shape(), fu::shape({20, 30}));
  EXPECT_TRUE(holds(sum(packed.at("weights")), {2100}));
  EXPECT_TRUE(matches(packed.at("bias"), {fu::f64, {}, {-1.5}}));
}

TEST_F(Npz, KeepsEveryTypeShapeAndName) {
  std::map<std::string, host_array> expected{{"", {fu::f32, {}, {7}}},
                                             {"été/2.npy", counting(fu::i32, {0, 3})},
                                             {"../large", counting(fu::i32, {300, 301})}};
  for (const fu::dtype type : all_types()) {
    if (type != fu::bf16) expected.emplace(to_string(type), listed(type, special_values(type)));
  }
  fu::named_arrays arrays;
  for (const auto& [name, values] : expected) arrays.emplace(name, upload(values));
  arrays["lazy view"] = transpose(fu::arange(4).reshape({2, 2}));
  expected["lazy view"] = {fu::i64, {2, 2}, {0, 2, 1, 3}};

  fu::save_npz(path, arrays);
  const fu::named_arrays loaded = fu::load_npz(path);
  EXPECT_EQ(loaded.size(), expected.size());
  for (const auto& [name, values] : expected) EXPECT_TRUE(matches(loaded.at(name), values)) << name;
}

TEST_F(Npz, StoresEachArrayAsItsNpyFile) {
  const fu::array x = fu::asarray({1, 2, 3});
  fu::save(folder.path() / "x.npy", x);
  fu::save_npz(path, {{"x", x}});
  EXPECT_THAT(contents(path), testing::HasSubstr("x.npy" + contents(folder.path() / "x.npy")));
}

TEST_F(Npz, ReplacesAFileWholeOrNotAtAll) {
  const fu::array x = fu::asarray({1, 2, 3});
  fu::save_npz(path, {{"old", x}});
  const std::string before = contents(path);
  EXPECT_ERROR(fu::save_npz(path, {{"a", x}, {std::string("b\0c", 3), x}}), "save_npz: ");
  EXPECT_ERROR(fu::save_npz(path, {{"a", x}, {"b", take(x, fu::asarray({9}))}}), "made.npz", "9");
  EXPECT_EQ(contents(path), before);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);

  fu::save_npz(path, {{"new", x}});
  EXPECT_THAT(fu::load_npz(path), testing::ElementsAre(testing::Key("new")));
  fu::save_npz(path, {});
  EXPECT_TRUE(fu::load_npz(path).empty());
  EXPECT_ERROR(fu::save_npz(folder.path() / "absent/a.npz", {{"x", x}}), "absent", "No such file");
}

TEST_F(Npz, RefusesOtherFiles) {
  EXPECT_ERROR(fu::load_npz(path), "load_npz: ", "made.npz", "No such file");
  EXPECT_ERROR(fu::load_npz(folder.path()), "load_npz: ");
  EXPECT_ERROR(fu::load_npz(samples / "i8.npy"), "i8.npy", "zip");
  EXPECT_ERROR(load_bytes(""), "made.npz", "zip");
}

TEST_F(Npz, NamesTheMemberThatItCannotRead) {
  EXPECT_EQ(load_bytes(zip({{}, {.name = "y", .method = deflated}})).size(), 2U);
  EXPECT_ERROR(load_bytes(zip({{}, {"notes.npy", "some words"}})), "made.npz", "notes.npy");
  EXPECT_ERROR(load_bytes(zip({{.bytes = contents(samples / "truncated_data.npy")}})), "truncated");
  EXPECT_ERROR(load_bytes(zip({{}, {.name = "x"}})), "the same name");
  EXPECT_ERROR(load_bytes(zip({{.method = 12}})), "x.npy", "method 12");
}

TEST_F(Npz, PassesOverWhatNoArrayCanHold) {
  using testing::Key;
  fu::named_arrays loaded = load_bytes(zip({{"d/", ""},
                                            {"d/x.npy"},
                                            {"__MACOSX/d/._x.npy", std::string("\0\5\x16\7", 4)},
                                            {"notes.txt", "some words"},
                                            {"packed.txt", "some bytes", 12},
                                            {"o.npy", contents(samples / "object.npy")}}));
  EXPECT_THAT(loaded, testing::ElementsAre(Key("d/x")));
  EXPECT_EQ(loaded.passed_over.size(), 5U);
  EXPECT_ERROR(loaded.at("o"), "\"o\"", "Python objects");
  EXPECT_ERROR(loaded["notes.txt"], "not a .npy file");
  EXPECT_THROW(loaded.at("absent"), std::out_of_range);
}

TEST_F(Npz, LoadsOnlyTheMembersAskedFor) {
  // SciPy 1.10's save_npz wrote this from csr_matrix([[1., 0, 2], [0, 0, 3]]).
  const fs::path sparse = samples / "scipy_csr.npz";
  EXPECT_EQ(fu::load_npz(sparse).size(), 4U);
  EXPECT_EQ(fu::load_npz(sparse.string(), {"data"}).size(), 1U);
  EXPECT_EQ(fu::load_npz(sparse, std::vector<std::string>(), fu::device("cpu")).size(), 0U);
  const fu::named_arrays two = fu::load_npz(sparse, {"data", "indptr"});
  EXPECT_TRUE(holds(two.at("data"), {1, 2, 3}));
  EXPECT_TRUE(holds(two.at("indptr"), {0, 2, 3}));
  EXPECT_ERROR(fu::load_npz(sparse, {"format"}), "scipy_csr.npz", "format", "strings");
  EXPECT_ERROR(fu::load_npz(sparse, {"rows"}), "no member \"rows\"", "\"indices\"");
}

TEST_F(Npz, LoadsWhatZipToolsWrite) {
  // Info-ZIP 3.0 wrote these from a folder, with `zip -r -fz` and through a pipe.
  for (const char* name : {"zip64.npz", "zip_piped.npz"}) {
    EXPECT_TRUE(holds(fu::load_npz(samples / name).at("d/y"), {0, 1, 2})) << name;
  }
  EXPECT_EQ(load_bytes(zip({{}}) + std::string(100, '\0')).size(), 1U);
  EXPECT_TRUE(load_bytes(zip({{"\x82.npy"}})).contains("é"));
}

TEST_F(Npz, RefusesToSaveANameThatWouldComeBackChanged) {
  for (const char* name : {"caf\xe9", "\xc0\xaf", "\xed\xa0\x80", "é\1"}) {
    EXPECT_ERROR(fu::save_npz(path, {{name, fu::ones({1})}}), "\\x", "UTF-8");
  }
  EXPECT_FALSE(fs::exists(path));
}

TEST_F(Npz, RefusesFalseSizes) {
  const std::string npy = member().bytes;
  const std::string padded = npy + std::string(50'000, '\0');
  EXPECT_ERROR(load_bytes(zip({{"x.npy", padded, deflated, npy.size()}})), "x.npy", "inflate");
  EXPECT_ERROR(load_bytes(zip({{"x.npy", npy, deflated, padded.size()}})), "x.npy");
  for (const int method : {0, deflated}) {
    EXPECT_ERROR(load_bytes(zip({{"x.npy", npy, method, 4'000'000'000}})),
                 "claims 4000000000 bytes");
  }
}

TEST_F(Npz, NoticesDamageAnywhere) {
  for (const char* name : {"two_stored.npz", "two_deflated.npz"}) {
    const std::string whole = contents(samples / name);
    std::map<std::string, host_array> sound;
    for (const auto& [key, values] : load_bytes(whole)) sound.emplace(key, download(values));
    for (std::size_t at = 0; at < whole.size(); ++at) {
      EXPECT_ERROR(load_bytes(whole.substr(0, at)), "made.npz") << name << " cut at " << at;
      std::string damaged = whole;
      damaged[at] ^= 1;
      fu::named_arrays loaded;
      if (throws_with([&] { loaded = load_bytes(damaged); }, {"made.npz"})) continue;
      // Dates and the like matter to no array.
      ASSERT_EQ(loaded.size(), sound.size()) << name << " changed at " << at;
      for (const auto& [key, values] : sound) {
        EXPECT_TRUE(matches(loaded.at(key), values)) << name << " changed at " << at;
      }
    }
  }
}

}  // namespace
}  // namespace fusile_test
