//! Values that travel as short text: on the command line, in JSON and in the database.

use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Serializes a type by its `Display` and reads it by its `FromStr`, so that every interface
/// accepts the same spellings.
macro_rules! as_text {
    ($name:ident, $schema:expr) => {
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                to.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                let text = <String as serde::Deserialize>::deserialize(from)?;
                text.parse().map_err(|error: $crate::model::Error| {
                    serde::de::Error::custom(format_args!("{}; {}", error.message, error.hint))
                })
            }
        }

        impl schemars::JsonSchema for $name {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                $schema
            }
        }
    };
    ($name:ident) => {
        $crate::model::keyword::as_text!($name, schemars::json_schema!({ "type": "string" }));
    };
}

/// An enum with one stored spelling per variant, and further spellings that input accepts.
macro_rules! keywords {
    (
        $(#[$meta:meta])*
        $name:ident, $what:literal {
            $($(#[$variant_meta:meta])* $variant:ident = $word:literal $(| $also:literal)*,)+
        }
    ) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name {
            $($(#[$variant_meta])* $variant,)+
        }

        impl $name {
            pub const ALL: [Self; Self::WORDS.len()] = [$(Self::$variant),+];
            pub const WORDS: &[&str] = &[$($word),+];

            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)+
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::model::Error;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                use $crate::model::keyword::same_word;
                // The stored spelling is by far the most common, since every row read has it.
                if let Some(exact) = Self::WORDS.iter().position(|word| *word == text) {
                    return Ok(Self::ALL[exact]);
                }
                $(if same_word(text, $word) $(|| same_word(text, $also))* {
                    return Ok(Self::$variant);
                })+
                Err($crate::model::Error::invalid(
                    format!("unknown {} {}", $what, $crate::model::text::quote(text)),
                    format!("use one of: {}", Self::WORDS.join(", ")),
                ))
            }
        }

        $crate::model::keyword::as_text!(
            $name,
            schemars::json_schema!({ "type": "string", "enum": $name::WORDS })
        );
    };
}

pub(crate) use {as_text, keywords};

/// Compares without regard to case, spaces, hyphens and underscores.
pub(crate) fn same_word(typed: &str, word: &str) -> bool {
    fn letters(text: &str) -> impl Iterator<Item = u8> {
        text.bytes()
            .filter(|byte| !byte.is_ascii_whitespace() && !matches!(byte, b'-' | b'_'))
            .map(|byte| byte.to_ascii_lowercase())
    }
    letters(typed).eq(letters(word))
}

/// A new value for an optional field. Typed as `''` or `none`, it clears the field.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Clearable<T> {
    Clear,
    Set(T),
}

impl<T> Clearable<T> {
    pub fn value(self) -> Option<T> {
        match self {
            Self::Clear => None,
            Self::Set(value) => Some(value),
        }
    }

    pub fn parse<E>(text: &str, parse: impl FnOnce(&str) -> Result<T, E>) -> Result<Self, E> {
        if text.trim().is_empty() || same_word(text, "none") {
            return Ok(Self::Clear);
        }
        parse(text).map(Self::Set)
    }
}

impl<T: FromStr> FromStr for Clearable<T> {
    type Err = T::Err;

    fn from_str(text: &str) -> Result<Self, T::Err> {
        Self::parse(text, str::parse)
    }
}
