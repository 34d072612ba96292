// Each case is a mistake that must give one short error, which holds the words after `says:`.
#include <fusile/fusile.hpp>

namespace fu = fusile;

void make_mistake(const fu::array& x) {
  fu::map<float>([](auto v) { return v + 1; }, x);
#if defined(BRANCH)  // says: fusile::where(condition, a, b)
  fu::map<float>(
      [](auto v) {
        if (v > 0) return v;
        return -v;
      },
      x);
#elif defined(STATIC_CAST)           // says: fusile::cast<T>(x)
  fu::map<float>([](auto v) { return static_cast<int>(v); }, x);
#elif defined(FLOAT_PARAMETER)       // says: declare its parameters `auto`
  fu::map<float>([](float v) { return v + 1; }, x);
#elif defined(MUTABLE_LAMBDA)        // says: remove `mutable`
  fu::map<float>([count = 0](auto v) mutable { return v + count++; }, x);
#elif defined(PARAMETER_COUNT)       // says: one `auto` parameter for each input
  fu::map<float>([](auto a, auto b) { return a + b; }, x);
#elif defined(NO_RESULT)             // says: must return a number
  fu::map<float>([](auto /*v*/) {}, x);
#elif defined(NO_TYPES)              // says: map<float>(f, x, y)
  fu::map([](auto v) { return v; }, x);
#elif defined(HOST_ACCUMULATOR)      // says: a host variable cannot hold a traced value
  fu::map<float>(
      [](auto v) {
        float total = 0;
        return total += v;
      },
      x);
#elif defined(INTEGER_STATE)         // says: start the state as a float
  fu::map<float>(
      [](auto v) { return fu::for_loop(0, 3, 0, [&](auto, auto total) { return total + v; }); }, x);
#elif defined(UNEQUAL_TUPLES)        // says: must be nested alike
  fu::map<float>([](auto v) { return fu::where(v, v, fu::make_tuple(v, v)); }, x);
#elif defined(ASSIGN_TO_SLICE)       // says: a.set({subscripts}, values)
  x.slice({fu::range(0, 2)}) = x;
#elif defined(NUMBER_TO_SLICE)       // says: a.set({subscripts}, values)
  x.slice({0}) = 1.F;
#elif defined(ADD_TO_SLICE)          // says: a.set({subscripts}, values)
  x.slice({0}) += 1;
#elif defined(SET_IN_SLICE)          // says: a.set({subscripts}, values)
  x.slice({0}).set({1}, 2);
#elif defined(SET_IN_VECTORS_ARRAY)  // says: or assign to the vector
  fu::device_vector<int>(3).array().set({1}, x);
#elif defined(ASSIGN_TO_VIEW)        // says: a view is read-only
  fu::map<int>([table = x.view<float>()](auto i) { return table[i] = 7.F, i; }, x);
#elif defined(ADD_TO_VIEW)           // says: a view is read-only
  fu::map<int>([table = x.view<float>()](auto i) { return table(i, i) += 1, i; }, x);
#elif defined(INCREMENT_IN_VIEW)     // says: a view is read-only
  fu::map<int>([table = x.view<int>()](auto i) { return ++table[i], i; }, x);
#elif defined(ADD_TO_ARGUMENT)       // says: or use for_each
  fu::map<float>([](auto& v) { return v += 1; }, x);
#elif defined(ASSIGN_TO_SHAPE)       // says: a.reshape(lengths)
  x.shape() = {2, 3};
#elif defined(ASSIGN_TO_DEVICE)      // says: a.to(device)
  x.device() = fu::device("cpu");
#elif defined(ASSIGN_TO_ITEM)        // says: a.set({subscripts}, value)
  x.item() = 3;
#endif
}
