//! The language's arithmetic, built from the few operations that lane code has, so that every back
//! end and platform gives the same bits.

use std::f32::consts::{FRAC_2_PI, FRAC_PI_2, FRAC_PI_4, PI};

use super::builder::{Lane, RARE};
use crate::model::MAX_TICKS;

pub type Vector<'b> = [Lane<'b>; 3];

impl<'b> Lane<'b> {
    /// With NaN as 0, and an infinity as the largest number of its sign.
    pub fn finite(self) -> Self {
        if self.is_finite() { self } else { self.eq(self).select(self.max(f32::MIN).min(f32::MAX), 0.0).known_finite() }
    }

    /// What a fact keeps: finite, and with -0 as 0.
    pub fn storable(self) -> Self {
        let finite = self.finite();
        if finite.may_be_negative_zero() { (finite + 0.0).known_storable() } else { finite }
    }

    /// As a speed, radius, range or loudness: storable, and not negative.
    pub fn magnitude(self) -> Self {
        let positive = self.at_least(0.0);
        if self.is_finite() { positive } else { positive.min(f32::MAX) }.known_storable()
    }

    /// Unlike `max`, this gives the bound for NaN, and for a zero of either sign when that is the bound.
    pub fn at_least(self, bound: f32) -> Self {
        self.builder().lane(bound).max(self)
    }

    /// A number of ticks as an integer.
    pub fn ticks(self) -> Self {
        self.at_least(0.0).min(MAX_TICKS as f32).int()
    }

    /// A difference of ticks as a number. One too old to tell stays old.
    pub fn age(self) -> Self {
        self.sign_bit().select(i32::MAX as u32, self).float().known_storable()
    }

    pub fn divided_by(self, divisor: Self) -> Self {
        divisor.eq(0.0).select(0.0, self / divisor)
    }

    /// The remainder with the divisor's sign.
    pub fn modulo(self, divisor: Self) -> Self {
        let flips = divisor.lt(0.0);
        let (dividend, size) = (flips.select(-self, self), divisor.abs());
        let rough = dividend - (dividend / size).floor() * size;
        // A rounded quotient can be one out, and a huge one leaves nothing of the remainder.
        let raised = rough.lt(0.0).select(rough + size, rough);
        let lowered = raised.ge(size).select(raised - size, raised);
        let remainder = (lowered.lt(0.0) | lowered.ge(size)).select(0.0, lowered);
        divisor.eq(0.0).select(0.0, flips.select(-remainder, remainder))
    }

    /// The exact remainder of an integer by one from 1 to 2^30, never negative.
    pub fn remainder(self, divisor: Self) -> Self {
        // A float quotient has 24 good bits, so it takes two rounds to cover 32.
        let reduce = |value: Self| value - (value.float() / divisor.float()).floor().int() * divisor;
        let rough = reduce(reduce(self));
        let raised = rough.sign_bit().select(rough + divisor, rough);
        raised.lt(divisor).select(raised, raised - divisor)
    }

    /// An integer index wrapped into a length, and anything for a length of 0. It is seldom outside.
    pub fn wrapped(self, length: Self) -> Self {
        if self.is_zero() {
            return self;
        }
        let builder = self.builder();
        let length = length.max(1);
        let outside = !self.below_unsigned(length);
        let wrapped = builder.var(self);
        builder.when(outside, RARE, || wrapped.assign(outside, self.remainder(length)));
        wrapped.get()
    }

    /// Whether an unsigned integer is a multiple of a constant (Granlund and Montgomery, 1994).
    pub fn is_multiple_of(self, divisor: u32) -> Self {
        if divisor == 1 {
            return self.builder().lane(true);
        }
        let twos = divisor.trailing_zeros() as u8;
        let odd = divisor >> twos;
        let inverse = (0..4).fold(odd, |guess, _| guess.wrapping_mul(2u32.wrapping_sub(odd.wrapping_mul(guess))));
        let product = self * inverse;
        let rotated = if twos == 0 { product } else { product >> twos | product << (32 - twos) };
        rotated.below_unsigned(u32::MAX / divisor + 1)
    }

    /// The sine and the cosine, by Cody and Waite's reduction to a quarter turn and a series there.
    pub fn sin_cos(self) -> [Self; 2] {
        // The first three parts of pi/2 have so few bits that their products with a count are exact.
        const QUARTER_TURN: [f32; 4] = [201.0 / 128.0, 253.0 / 524_288.0, 170.0 / 134_217_728.0, 9.920_936e-10];
        let quarters = (self * FRAC_2_PI + 0.5).floor();
        let angle = QUARTER_TURN.into_iter().fold(self, |rest, part| rest - quarters * part).max(-1.0).min(1.0);
        let square = angle * angle;
        let sin =
            angle + angle * square * square.polynomial(&[1.0 / 362_880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0]);
        let cos = square.polynomial(&[-1.0 / 3_628_800.0, 1.0 / 40_320.0, -1.0 / 720.0, 1.0 / 24.0, -0.5, 1.0]);
        let quadrant = quarters.int();
        [quadrant, quadrant + 1].map(|quadrant| {
            let size = (quadrant << 31).sign_bit().select(cos, sin);
            (quadrant << 30).sign_bit().select(-size, size)
        })
    }

    /// The yaw of the direction with this x and that z, in (-pi, pi].
    pub fn atan2(self, z: Self) -> Self {
        const TAN_EIGHTH_TURN: f32 = std::f32::consts::SQRT_2 - 1.0;
        const SERIES: [f32; 8] =
            [1.0 / 17.0, -1.0 / 15.0, 1.0 / 13.0, -1.0 / 11.0, 1.0 / 9.0, -1.0 / 7.0, 1.0 / 5.0, -1.0 / 3.0];
        let (across, along) = (self.abs(), z.abs());
        let is_steep = along.lt(across);
        let ratio = is_steep.select(along, across) / is_steep.select(across, along);
        let ratio = across.eq(along).select(across.eq(0.0).select(0.0, 1.0), ratio);
        let is_wide = ratio.gt(TAN_EIGHTH_TURN);
        let small = is_wide.select((ratio - 1.0) / (ratio + 1.0), ratio);
        let square = small * small;
        let octant = small + small * square * square.polynomial(&SERIES) + is_wide.select(FRAC_PI_4, 0.0);
        let quadrant = is_steep.select(-octant + FRAC_PI_2, octant);
        let half = z.lt(0.0).select(-quadrant + PI, quadrant);
        (self.lt(0.0) & half.lt(PI)).select(-half, half)
    }

    /// The coefficients run from the highest power down.
    fn polynomial(self, coefficients: &[f32]) -> Self {
        coefficients[1..].iter().fold(self.builder().lane(coefficients[0]), |sum, &next| sum * self + next)
    }

    /// A draw in [0, 1) from this key, an NPC's id and the draw's ordinal.
    pub fn draw(self, id: Self, ordinal: u32) -> Self {
        let of_npc = (self + id * 0x9e37_79b9).scrambled();
        let bits = (of_npc ^ ordinal.wrapping_add(1).wrapping_mul(0x9e37_79b9)).scrambled();
        ((bits >> 8).float() * (1.0 / (1 << 24) as f32)).known_storable()
    }

    /// MurmurHash3's finaliser.
    fn scrambled(self) -> Self {
        let once = (self ^ self >> 16) * 0x85eb_ca6b;
        let twice = (once ^ once >> 13) * 0xc2b2_ae35;
        twice ^ twice >> 16
    }
}

pub fn distance<'b>(a: Vector<'b>, b: Vector<'b>) -> Lane<'b> {
    let [x, y, z] = [0, 1, 2].map(|axis| a[axis] - b[axis]);
    (x * x + y * y + z * z).sqrt()
}

pub fn ground_distance<'b>(a: Vector<'b>, b: Vector<'b>) -> Lane<'b> {
    let (x, z) = (a[0] - b[0], a[2] - b[2]);
    (x * x + z * z).sqrt()
}

pub fn select_point<'b>(mask: Lane<'b>, set: Vector<'b>, clear: Vector<'b>) -> Vector<'b> {
    [0, 1, 2].map(|axis| mask.select(set[axis], clear[axis]))
}

#[cfg(test)]
mod tests {
    use super::super::builder::Builder;

    fn number(lane: super::Lane) -> f64 {
        f64::from(f32::from_bits(lane.known().expect("constants fold")))
    }

    #[test]
    fn sines_and_cosines_are_good_to_a_few_bits() {
        for step in -3000..3000 {
            let angle = step as f32 * if step % 2 == 0 { 0.0021 } else { 17.3 };
            let [sin, cos] = Builder::default().lane(angle).sin_cos().map(number);
            let exact = libm::sincos(f64::from(angle));
            assert!((sin - exact.0).abs().max((cos - exact.1).abs()) < 2e-7, "{angle}: {sin} {cos}");
        }
    }

    #[test]
    fn a_yaw_is_good_to_a_few_bits() {
        for (x, z) in (-20..=20).flat_map(|x| (-20..=20).map(move |z| (x as f32 * 0.7, z as f32))) {
            let builder = Builder::default();
            let yaw = number(builder.lane(x).atan2(builder.lane(z)));
            assert!((yaw - libm::atan2(x.into(), z.into())).abs() < 4e-7, "{x} {z}: {yaw}");
        }
    }

    #[test]
    fn integer_remainders_are_exact() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let builder = Builder::default();
            let (value, divisor) = (random.i32(..) >> random.u8(..31), (random.u32(..1 << 30) >> random.u8(..30)) + 1);
            let remainder = builder.lane(value as u32).remainder(builder.lane(divisor));
            assert_eq!(remainder.known(), Some(value.rem_euclid(divisor as i32) as u32), "{value} {divisor}");
            for value in [value as u32, value as u32 / divisor * divisor] {
                let is_multiple = !builder.lane(value).is_multiple_of(divisor).is_zero();
                assert_eq!(is_multiple, value.is_multiple_of(divisor), "{value} {divisor}");
            }
        }
    }
}
