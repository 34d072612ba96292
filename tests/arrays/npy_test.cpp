#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmath>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <locale>
#include <sstream>

#include <fusile/fusile.hpp>

namespace {

namespace fu = fusile;
namespace fs = std::filesystem;
using namespace std::string_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;
using testing::ThrowsMessage;

const fs::path samples = FUSILE_TEST_DATA "/npy";

std::string contents(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

/// A line of expected.tsv, which NumPy wrote.
struct sample {
  std::string file, outcome, descr, fortran, shape, values;
};

/// Those of real numbers, and those that are refused.
std::vector<sample> npy_samples() {
  std::vector<sample> found;
  for (const std::string& line : split(contents(samples / "expected.tsv"), '\n')) {
    const std::vector<std::string> cells = split(line, '\t');
    if (!cells[0].ends_with(".npy") || cells[3] == "<c8") continue;
    found.push_back({cells[0], cells[2], cells[3], cells[4], cells[5], cells[8]});
  }
  return found;
}

std::string type_code(fu::dtype type) {
  return fu::to_string(type).front() + std::to_string(fu::size_of(type));
}

std::vector<std::byte> bytes_of(const fu::array& values) {
  std::vector<std::byte> bytes(values.size() * fu::size_of(values.dtype()));
  values.copy_to(bytes, values.dtype());
  return bytes;
}

/// Each element's bits, with one pattern for every NaN.
std::vector<std::uint64_t> canonical(const std::vector<fu::scalar>& values) {
  std::vector<std::uint64_t> bits;
  bits.reserve(values.size());
  for (const fu::scalar value : values) {
    bits.push_back(std::isnan(value.as<double>()) ? ~0ULL : value.bits());
  }
  return bits;
}

std::vector<fu::scalar> elements_of(const fu::array& values) {
  const std::vector<std::byte> bytes = bytes_of(values);
  const std::size_t width = fu::size_of(values.dtype());
  std::vector<fu::scalar> elements;
  for (std::size_t i = 0; i < bytes.size(); i += width) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &bytes[i], width);
    elements.emplace_back(values.dtype(), bits);
  }
  return elements;
}

std::vector<fu::scalar> parse_elements(const std::string& text, fu::dtype type) {
  std::vector<fu::scalar> elements;
  for (const std::string& word : split(text == "-" ? "" : text, ' ')) {
    const auto value = fu::is_float(type) ? fu::scalar(std::stod(word)) : std::stoll(word);
    elements.push_back(value.astype(type));
  }
  return elements;
}

fu::shape parse_shape(const std::string& text) {
  fu::shape lengths;
  for (const std::string& length : split(text.substr(1, text.size() - 2), ',')) {
    lengths.push_back(std::stoll(length));
  }
  return lengths;
}

/// A version 1.0 file with this header.
std::string npy(const std::string& header, const std::string& data = "") {
  return "\x93NUMPY\1\0"s + static_cast<char>(header.size() % 256) +
         static_cast<char>(header.size() / 256) + header + data;
}

std::string dictionary(const std::string& descr, const std::string& shape) {
  return "{'descr': '" + descr + "', 'fortran_order': False, 'shape': " + shape + ", }\n";
}

auto refusal(const std::string& call, const fs::path& path, const std::string& cause) {
  return ThrowsMessage<fu::error>(
      AllOf(StartsWith(call + ": "), HasSubstr(path.string()), HasSubstr(cause)));
}

class Npy : public testing::Test {
 protected:
  Npy() { fs::create_directory(folder); }
  ~Npy() override { fs::remove_all(folder); }

  fu::array load_bytes(const std::string& bytes) {
    std::ofstream(file, std::ios::binary) << bytes;
    return fu::load(file);
  }

  void expect_refused(const std::string& bytes, const std::string& cause) {
    EXPECT_THAT([&] { load_bytes(bytes); }, refusal("load", file, cause));
  }

  std::ptrdiff_t files_in_folder() const {
    return std::distance(fs::directory_iterator(folder), {});
  }

  const fs::path folder = testing::TempDir() + "fusile npy é " + std::to_string(getpid());
  const fs::path file = folder / "array.npy";
};

TEST_F(Npy, LoadsEachSampleAsNumPyDoes) {
  ASSERT_EQ(npy_samples().size(), 18U);
  for (const sample& expected : npy_samples()) {
    SCOPED_TRACE(expected.file);
    const fs::path path = samples / expected.file;
    if (expected.outcome == "refuse") {
      EXPECT_THAT([&] { fu::load(path); }, refusal("load", path, ""));
      continue;
    }
    const fu::array loaded = fu::load(path);
    EXPECT_EQ(loaded.device(), fu::default_device());
    EXPECT_EQ(type_code(loaded.dtype()), expected.descr.substr(1));
    EXPECT_EQ(loaded.shape(), parse_shape(expected.shape));
    EXPECT_EQ(loaded.is_contiguous(), expected.fortran == "0");
    EXPECT_EQ(canonical(elements_of(loaded)),
              canonical(parse_elements(expected.values, loaded.dtype())));
  }
}

TEST_F(Npy, SavesTheBytesThatNumPyWrote) {
  for (const std::string name : {"f64_2x3", "f64_0d", "f32_empty_0x3", "bool_2x3", "f16", "i8",
                                 "u16", "u32", "i64", "f32_special"}) {
    fu::save(file, fu::load(samples / (name + ".npy")));
    EXPECT_EQ(contents(file), contents(samples / (name + ".npy"))) << name;
  }
  EXPECT_EQ(files_in_folder(), 1);
}

TEST_F(Npy, RoundTripsViewsOfEveryDtype) {
  for (const fu::dtype type : {fu::boolean, fu::i8, fu::i16, fu::i32, fu::i64, fu::u8, fu::u16,
                               fu::u32, fu::u64, fu::f16, fu::f32, fu::f64, fu::c64, fu::c128}) {
    const fu::array view = flip(transpose(fu::arange(24).reshape({2, 3, 4}).astype(type)), 1);
    fu::save(file, view);
    const fu::array loaded = fu::load(file);
    EXPECT_EQ(loaded.dtype(), type);
    EXPECT_EQ(loaded.shape(), view.shape());
    EXPECT_EQ(bytes_of(loaded), bytes_of(view)) << type;
  }
}

TEST_F(Npy, ReadsHeadersFromOtherWriters) {
  const fu::array loaded =
      load_bytes(npy(R"({"shape":(2L,1L,3L),"fortran_order":True,"descr":">i2"})",
                     "\0\1\0\2\0\3\0\4\0\5\1\0 and more"s));
  EXPECT_EQ(loaded.shape(), fu::shape({2, 1, 3}));
  EXPECT_THAT(loaded.to_vector<int>(), ElementsAre(1, 3, 5, 2, 4, 256));
}

TEST_F(Npy, TakesAnyByteButZeroAsTrue) {
  const fu::array loaded = load_bytes(npy(dictionary("|b1", "(3,)"), "\xff\0\2"s));
  EXPECT_EQ(sum(loaded).item<int>(), 2);
}

TEST_F(Npy, HoldsComplexNumbers) {
  using number = std::complex<double>;
  const fu::array loaded = fu::load(samples / "complex64.npy");
  EXPECT_EQ(loaded.dtype(), fu::c64);
  EXPECT_THAT(loaded.to_vector<number>(), ElementsAre(number(1, 2), number(3, -4)));
  fu::save(file, loaded);
  EXPECT_EQ(contents(file), contents(samples / "complex64.npy"));

  const std::string one_and_two = "\x3f\xf0\0\0\0\0\0\0\x40\0\0\0\0\0\0\0"s;
  EXPECT_EQ(load_bytes(npy(dictionary(">c16", "()"), one_and_two)).item<number>(), number(1, 2));
}

TEST_F(Npy, ReadsRangesOfRowsInEitherOrder) {
  const std::string numbers = "\0\1\0\2\0\3\0\4\0\5\0\6"s;
  for (const auto& [order, expected] :
       {std::pair("False"s, std::vector{3, 4, 5, 6}), {"True", {2, 5, 3, 6}}}) {
    load_bytes(
        npy("{'descr': '>i2', 'fortran_order': " + order + ", 'shape': (3, 2), }\n", numbers));
    const fu::npy_reader in(file);
    EXPECT_EQ(in.shape(), fu::shape({3, 2}));
    EXPECT_EQ(in.read(1, 100).to_vector<int>(), expected);
    EXPECT_EQ(in.read(3, 1).shape(), fu::shape({0, 2}));
    EXPECT_THAT([&] { in.read(4, 1); },
                refusal("npy_reader", file, "1 rows from row 4 are out of range"));
  }
  EXPECT_THAT([&] { fu::npy_reader(samples / "truncated_data.npy"); },
              refusal("npy_reader", samples, "truncated"));
}

TEST_F(Npy, WritesRowsThatAppearAtClose) {
  const fu::array all = fu::arange(36, fu::f32).reshape({12, 3});
  fu::npy_writer out(file);
  out.append(all[fu::range(0, 9)]);
  EXPECT_THAT([&] { out.append(fu::ones({1, 4})); },
              refusal("npy_writer", file, "f32 (1, 4) do not continue f32 (9, 3)"));
  EXPECT_FALSE(fs::exists(file));
  out.close();
  EXPECT_THAT([&] { out.append(all); }, refusal("npy_writer", file, "it is closed"));

  const std::string before = contents(file);
  fu::npy_writer(file, fu::write_mode::append).append(all);
  EXPECT_EQ(contents(file), before);
  EXPECT_EQ(files_in_folder(), 1);

  fu::npy_writer more(file, fu::write_mode::append);
  more.append(all[fu::range(9, {})]);
  more.close();
  const std::string appended = contents(file);
  fu::save(file, all);
  EXPECT_EQ(appended, contents(file));
}

TEST_F(Npy, HasNoFormForBfloat16) {
  EXPECT_THAT([&] { fu::save(file, fu::ones(2, fu::bf16)); },
              refusal("save", file, "no type for bf16"));
  EXPECT_FALSE(fs::exists(file));
}

TEST_F(Npy, SaysWhatARefusedSampleIs) {
  for (const auto& [name, cause] : {std::pair{"object.npy", "Python objects"},
                                    {"structured.npy", "structured"},
                                    {"truncated_data.npy", "needs 96 bytes, and it holds 76"},
                                    {"csv_named_npy.npy", "CSV"},
                                    {"two_stored.npz", "such as an .npz"},
                                    {"two_deflated.npz", "such as an .npz"}}) {
    expect_refused(contents(samples / name), cause);
  }
}

TEST_F(Npy, RefusesAFileCutAnywhere) {
  const std::string whole = contents(samples / "f32_v2.npy");
  expect_refused("", "empty");
  for (std::size_t size = 1; size < whole.size(); ++size) {
    expect_refused(whole.substr(0, size), size < 128 ? "ends inside its header" : "truncated");
  }
}

TEST_F(Npy, RefusesATextModeCopy) {
  const std::string whole = contents(samples / "f64_2x3.npy");
  expect_refused(std::string(whole).insert(whole.find('\n'), "\r"), "binary mode");
  expect_refused("\xc2" + whole, "binary mode");
  expect_refused("\xef\xbb\xbf\xef\xbf\xbd" + whole.substr(1), "binary mode");
}

TEST_F(Npy, RefusesDamagedHeaders) {
  expect_refused("\x93NUMPY\4\0\0\0"s, "version 4.0");
  expect_refused("\x93NUMPY\2\0\xff\xff\xff\xff"s, "claims 4294967295 bytes; the limit is 10000");
  expect_refused(npy("{'descr': '<f4', 'shape': ()}"), "no 'fortran_order'");
  expect_refused(npy("{'shape': (), 'shape': ()}"), "repeated key 'shape'");
  expect_refused(npy("{'fortran_order': 1}"), "True or False");
  expect_refused(contents(samples / "f64_2x3.npy").replace(8, 1, 1, char{102}), "padding");
  expect_refused(npy("{'descr"), "a quoted string");
  expect_refused(npy(dictionary("<f4", "()") + "x"), "expected its end");
  expect_refused(npy(dictionary("<f4", "(-1,)")), "a length");
  expect_refused(npy(dictionary("<f4", "(99999999999999999999,)")), "a length");
  expect_refused(npy(dictionary("<f4", "(1.5,)")), "expected ')'");
  expect_refused(npy(dictionary("<f4", "(1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1)")), "16 axes");
  expect_refused(npy(dictionary("<f16", "()")), "dtype '<f16'");
  expect_refused(npy(dictionary("<U3", "()")), "strings");
  expect_refused(npy(dictionary("", "()")), "dtype ''");
}

TEST_F(Npy, AcceptsAHeaderUpToTheLimit) {
  std::string header = dictionary("|u1", "()");
  header.resize(10'000, ' ');
  EXPECT_EQ(load_bytes(npy(header, "\7")).item<int>(), 7);
  expect_refused(npy(header + ' ', "\7"), "the limit is 10000");
}

TEST_F(Npy, RefusesAClaimOfMoreThanTheFileHolds) {
  expect_refused(npy(dictionary("<f4", "(1000000000000000,)"), "1234"), "it holds 4");
  expect_refused(npy(dictionary("<f4", "(4294967296, 4294967296)")), "too large");
  expect_refused(npy(dictionary("<f4", "(0, 4294967296, 4294967296)")), "too large");
}

TEST_F(Npy, NamesPathsThatCannotBeUsed) {
  const fu::array values = fu::ones({2});
  const fs::path lost = folder / "missing" / "a.npy";
  ASSERT_EQ(mkfifo(file.c_str(), 0600), 0);
  for (const auto& problem :
       {std::pair{lost, "No such file"}, {folder, "a directory"}, {file, "a pipe"}}) {
    const auto& path = problem.first;
    EXPECT_THAT([&] { fu::load(path); }, refusal("load", path, problem.second));
    EXPECT_THAT([&] { fu::save(path, values); }, refusal("save", path, problem.second));
  }
  EXPECT_TRUE(fs::is_fifo(file));

  const std::string cut_short = (folder / "a").string() + "\0b"s;
  EXPECT_THAT([&] { fu::save(cut_short, values); }, refusal("save", folder / "a\\x00b", "NUL"));
  EXPECT_THAT([&] { fu::load(cut_short); }, refusal("load", folder / "a\\x00b", "NUL"));
  EXPECT_THAT([&] { fu::save("", values); }, refusal("save", "", "empty"));
  EXPECT_THAT([&] { fu::save(folder / "new/", values); }, refusal("save", folder, "No such file"));
  EXPECT_EQ(files_in_folder(), 1);
}

TEST_F(Npy, AFailedSaveLeavesTheOldFile) {
  fu::save(file, fu::ones({2}));
  const std::string before = contents(file);
  const fu::array large = fu::asarray(std::vector<float>(1 << 22));
  EXPECT_THROW(fu::save(file, fu::array()), fu::error);

  // A limit on files' sizes stands in for a full disk.
  rlimit usual{};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &usual), 0);
  const rlimit small{1 << 23, usual.rlim_max};
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &small), 0);
  EXPECT_THAT([&] { fu::save(file, large); }, refusal("save", file, "File too large"));
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &usual), 0);

  EXPECT_EQ(contents(file), before);
  EXPECT_EQ(files_in_folder(), 1);
}

TEST_F(Npy, IgnoresTheLocale) {
  struct grouped_digits : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  const std::locale usual = std::locale::global(std::locale(std::locale(), new grouped_digits));
  fu::save(file, fu::zeros({1234, 2}));
  const fu::shape lengths = fu::load(file).shape();
  std::locale::global(usual);
  EXPECT_THAT(contents(file), HasSubstr("'shape': (1234, 2), }"));
  EXPECT_EQ(lengths, fu::shape({1234, 2}));
}

}  // namespace
