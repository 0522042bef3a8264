/* The short names that sentences use. */
#include "why-test.h"

#include "why-symbols.h"

static const char *const shortened[][2] = {
    {"void game::World::step<float>(float) const", "game::World::step"},
    {"std::vector<int, std::allocator<int> > load<int>(char const*)", "load"},
    {"void __cdecl Game::Window::Update(class Game::Event &)", "Game::Window::Update"},
    {"const char *name_of(int)", "name_of"},
    {"virtual bool Task::run(State *)", "Task::run"},
    {"(anonymous namespace)::blur(float*) [clone .cold]", "blur"},
    {"a::title[abi:cxx11]() const", "a::title"},
    {"Pool<void (*)(int)>::~Pool()", "Pool::~Pool"},
    {"bool operator< <int>(Key<int> const&, Key<int> const&)", "operator<"},
    {"Grid::operator()(int, int)", "Grid::operator()"},
    {"operator new(unsigned long)", "operator new"},
    {"spawn(int)::{lambda(float)#2}::operator()(float) const", "spawn::{lambda}"},
    {"void fill<4, (Mode)1, Array<((2)>(1))> >(int)", "fill"},
    {"void at::reduce<float, at::Op<flo", "at::reduce"},
    {"void gemm::Kernel<tensorop_s1688gemm_128x128_32x3_nn>(int)",
     "gemm::Kernel<tensorop_s1688gemm_128x128_32x3_nn>"},
    {"engine::rendering::shadows::cascades::Builder::rebuild_all()",
     "shadows::cascades::Builder::rebuild_all"},
    {"_ZN3gpu6kernelIfTnPFvvEEEvv", "gpu::kernel"},
    {"game::tick::h0123456789abcdef", "game::tick"},
    {"<alloc::vec::Vec<T,A> as core::ops::index::Index<I>>::index", "alloc::vec::Vec::index"},
    {"<&mut [T] as game::Sum<fn() -> u8>>::sum", "game::Sum::sum"},
    {"game::sort::<f64>::{closure#0}", "game::sort::{closure}"},
    {"game::main::{{closure}}", "game::main::{closure}"},
    {"do_work+0x1a/0x30", "do_work"},
    {"memcpy@@GLIBC_2.14", "memcpy"},
    {"__GI___libc_write", "write"},
    {"blur.constprop.0.isra.0", "blur"},
    {"int com.shop.Cart.total(java.util.List, int[])", "com.shop.Cart.total"},
    {"Lcom/shop/Cart;::total", "com.shop.Cart.total"},
    {"com.example.shop.checkout.payment.CardValidator.validate", "CardValidator.validate"},
    {"performResume:com.example.shop.checkout.CardActivity", "performResume:CardActivity"},
    {"train.py(42): load_batch", "load_batch"},
    {"/src/train.py(7): <lambda>", "<lambda> (train.py)"},
    {"sort.<locals>.merge (/a/b/sort.py:12)", "merge"},
    {"py::load:/src/train.py", "load"},
    {"$train.py:42 load", "load"},
    {"<built-in method item of Tensor object at 0x7f853815cbe0>", "Tensor.item"},
    {"<built-in method item of Tensor object>", "Tensor.item"},
    {"<built-in method relu of type object at 0x7f85549e8260>", "relu"},
    {"<built-in function collect>", "collect"},
    {"render(http://host:8081/index.bundle?dev=true:12:3)", "render"},
    {"JS:~ /src/app.js:1:1", "(anonymous)"},
    {"JS:*render /src/app.js:12:3", "render"},
};

static void test_shortened(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(shortened); i++)
        why_assert_text(why_symbol_dup_short(shortened[i][0]), shortened[i][1]);
}

static void test_kept(void)
{
    static const char *const names[] = {
        "",
        "Lock contention (owner: x)",
        "enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__",
        "(garbage collector)",
        "Load(level 3)",
        "Update(Player)",
        "Stream<Audio>",
        "Assets::Open(res/move.xml)",
        "long task",
        "Memcpy HtoD (Pageable -> Device)",
        "step[DECODE bs=32]",
        "autograd::engine::evaluate_function: AddmmBackward0",
        "com.shop.part.Cart.coldStart",
        "<backward op>",
        "main.(*World).Step",
        "Größe ändern",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        why_assert_text(why_symbol_dup_short(names[i]), names[i]);
}

/* Profilers cut long names anywhere. */
static void test_cut(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(shortened); i++) {
        const size_t len = strlen(shortened[i][0]);
        for (size_t cut = 1; cut < len; cut++) {
            g_autofree char *head = g_strndup(shortened[i][0], cut);
            g_autofree char *of_head = why_symbol_dup_short(head);
            g_autofree char *of_tail = why_symbol_dup_short(shortened[i][0] + cut);
            g_assert_cmpstr(of_head, !=, "");
            g_assert_cmpstr(of_tail, !=, "");
        }
    }
}

static void test_deep(void)
{
    g_autofree char *brackets = g_strnfill(1 << 20, '<');
    g_autofree char *name = g_strconcat("a::b", brackets, NULL);
    why_assert_text(why_symbol_dup_short(name), "a::b");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/symbols/shortened", test_shortened);
    g_test_add_func("/symbols/kept", test_kept);
    g_test_add_func("/symbols/cut", test_cut);
    g_test_add_func("/symbols/deep", test_deep);
    return g_test_run();
}
