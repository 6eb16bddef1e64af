//! The Mersenne Twister (MT19937), seeded as Ruby seeds it, so that a seed gives the sequence it gives in CRuby.

use num_bigint::BigUint;

/// The number of words of state.
pub const WORDS: usize = 624;
const SHIFT: usize = 397;

/// A generator of random words.
#[derive(Clone, PartialEq)]
pub struct Twister {
    /// The current batch of words, before tempering.
    pub state: [u32; WORDS],
    /// How many of them have been used.
    pub used: usize,
}

impl Twister {
    /// The generator for a seed of any size.
    pub fn new(seed: &BigUint) -> Self {
        let mut key = seed.to_u32_digits();
        let is_long = key.len() > 1;
        // Ruby takes a leading word of 1 for a marker that keeps the zeros after it.
        if let [_, .., 1] = key[..] {
            key.pop();
        }
        let mut state = [if is_long { 19_650_218 } else { key.first().copied().unwrap_or(0) }; WORDS];
        let spread = |word: u32, factor: u32| (word ^ word >> 30).wrapping_mul(factor);
        for index in 1..WORDS {
            state[index] = spread(state[index - 1], 1_812_433_253).wrapping_add(index as u32);
        }
        if is_long {
            let mut places = (1..WORDS).cycle();
            let mut stir = |factor, addend: &dyn Fn(u32) -> u32| {
                let index = places.next().unwrap_or(1);
                state[index] = (state[index] ^ spread(state[index - 1], factor)).wrapping_add(addend(index as u32));
                if index == WORDS - 1 {
                    state[0] = state[index];
                }
            };
            for (place, word) in (0..).zip(&key).cycle().take(WORDS.max(key.len())) {
                stir(1_664_525, &|_| word.wrapping_add(place));
            }
            (1..WORDS).for_each(|_| stir(1_566_083_941, &u32::wrapping_neg));
            state[0] = 1 << 31;
        }
        Self { state, used: WORDS }
    }

    fn refill(&mut self) {
        let mut twist = |index: usize, next: usize, far: usize| {
            let joined = self.state[index] & 1 << 31 | self.state[next] & u32::MAX >> 1;
            self.state[index] = self.state[far] ^ joined >> 1 ^ (joined & 1).wrapping_neg() & 0x9908_b0df;
        };
        // Split where the indexes wrap around, so that each loop is vectorised.
        (0..WORDS - SHIFT).for_each(|index| twist(index, index + 1, index + SHIFT));
        (WORDS - SHIFT..WORDS - 1).for_each(|index| twist(index, index + 1, index + SHIFT - WORDS));
        twist(WORDS - 1, 0, SHIFT - 1);
        self.used = 0;
    }

    /// The next word.
    #[inline]
    pub fn word(&mut self) -> u32 {
        if self.used >= WORDS {
            self.refill();
        }
        let mut word = self.state[self.used];
        self.used += 1;
        word ^= word >> 11;
        word ^= word << 7 & 0x9d2c_5680;
        word ^= word << 15 & 0xefc6_0000;
        word ^ word >> 18
    }
}
