//! A mutator for text. Changes of single bytes seldom make a number that is extreme and still sound.

const EXTREMES: &str = "0 -1 2 3 0.5 1e-320 1e-30 1e9 3e38 -3e38 1e155 1.7e308 -1.7e308 nan inf \
    65535 65536 100000 2147483647 -2147483648 4294967295 9223372036854775807 -9223372036854775808";

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let swapped = seed.is_multiple_of(2).then(|| swap_number(&data[..size], seed as usize / 2));
    match swapped.flatten().filter(|text| text.len() <= max_size) {
        Some(text) => {
            data[..text.len()].copy_from_slice(&text);
            text.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
});

fn swap_number(text: &[u8], choice: usize) -> Option<Vec<u8>> {
    let extremes: Vec<&str> = EXTREMES.split(' ').collect();
    let is_in_number = |byte: &&u8| byte.is_ascii_digit() || b"-.e".contains(byte);
    let starts: Vec<usize> = (1..text.len())
        .filter(|&at| b" ,:[".contains(&text[at - 1]) && matches!(text[at], b'-' | b'0'..=b'9'))
        .collect();
    let start = starts[(choice / extremes.len()).checked_rem(starts.len())?];
    let end = start + text[start..].iter().take_while(is_in_number).count();
    Some([&text[..start], extremes[choice % extremes.len()].as_bytes(), &text[end..]].concat())
}
