//! Enough of the standard library to follow a value through its wrappers when the real source is
//! not on disk. Nothing is ever reported as missing from these items. A `more!()` marks a type or
//! trait that has further methods; the others list every method that takes `self`.

pub mod primitive {
    pub struct str;
    pub struct slice<T>;
    pub struct array<T>;
    impl<T> array<T> { more!(); }
    impl<T> crate::ops::Deref for array<T> { type Target = slice<T>; }
}

pub mod option {
    pub enum Option<T> { None, Some(T) }
    impl<T> Option<T> {
        pub fn unwrap(self) -> T;
        pub fn expect(self, message: &str) -> T;
        pub fn unwrap_or(self, default: T) -> T;
        pub fn unwrap_or_default(self) -> T;
        pub fn unwrap_or_else<F>(self, default: F) -> T;
        pub fn as_ref(&self) -> Option<&T>;
        pub fn as_mut(&mut self) -> Option<&mut T>;
        pub fn take(&mut self) -> Option<T>;
        pub fn cloned(self) -> Option<T>;
        pub fn copied(self) -> Option<T>;
        pub fn ok_or<E>(self, error: E) -> Result<T, E>;
        pub fn ok_or_else<E, F>(self, error: F) -> Result<T, E>;
        pub fn map<U, F: FnOnce(T) -> U>(self, step: F) -> Option<U>;
        pub fn and_then<U, F: FnOnce(T) -> Option<U>>(self, step: F) -> Option<U>;
        more!();
    }
}

pub mod result {
    pub enum Result<T, E> { Ok(T), Err(E) }
    impl<T, E> Result<T, E> {
        pub fn unwrap(self) -> T;
        pub fn expect(self, message: &str) -> T;
        pub fn unwrap_err(self) -> E;
        pub fn ok(self) -> Option<T>;
        pub fn err(self) -> Option<E>;
        pub fn as_ref(&self) -> Result<&T, &E>;
        pub fn map<U, F: FnOnce(T) -> U>(self, step: F) -> Result<U, E>;
        pub fn map_err<U, F: FnOnce(E) -> U>(self, step: F) -> Result<T, U>;
        more!();
    }
}

pub mod boxed {
    pub struct Box<T>;
    impl<T> Box<T> {
        pub fn new(value: T) -> Box<T>;
        pub fn pin(value: T) -> crate::pin::Pin<Box<T>>;
        pub fn as_ref(&self) -> &T;
        pub fn as_mut(&mut self) -> &mut T;
        pub fn clone(&self) -> Box<T>;
    }
    impl<T> crate::ops::Deref for Box<T> { type Target = T; }
}

pub mod rc {
    pub struct Rc<T>;
    impl<T> Rc<T> {
        pub fn new(value: T) -> Rc<T>;
        pub fn as_ref(&self) -> &T;
        pub fn clone(&self) -> Rc<T>;
    }
    impl<T> crate::ops::Deref for Rc<T> { type Target = T; }
}

pub mod pin {
    pub struct Pin<P>;
    impl<P> Pin<P> {
        pub fn new(pointer: P) -> Pin<P>;
        pub fn new_unchecked(pointer: P) -> Pin<P>;
        pub fn as_ref(&self) -> Pin<P>;
        pub fn as_mut(&mut self) -> Pin<P>;
        pub fn into_ref(self) -> Pin<P>;
        pub fn get_ref(self) -> P;
        pub fn get_mut(self) -> P;
        pub fn get_unchecked_mut(self) -> P;
        pub fn as_deref_mut(self);
        pub fn map_unchecked(self);
        pub fn map_unchecked_mut(self);
        pub fn set(&mut self);
    }
    impl<P> crate::ops::Deref for Pin<P> { type Target = P; }
}

pub mod sync {
    pub struct Arc<T>;
    impl<T> Arc<T> {
        pub fn new(value: T) -> Arc<T>;
        pub fn as_ref(&self) -> &T;
        pub fn clone(&self) -> Arc<T>;
    }
    impl<T> crate::ops::Deref for Arc<T> { type Target = T; }

    pub struct Mutex<T>;
    impl<T> Mutex<T> {
        pub fn new(value: T) -> Mutex<T>;
        pub fn lock(&self) -> Result<MutexGuard<T>>;
        more!();
    }
    pub struct MutexGuard<T>;
    impl<T> crate::ops::Deref for MutexGuard<T> { type Target = T; }

    pub struct RwLock<T>;
    impl<T> RwLock<T> {
        pub fn new(value: T) -> RwLock<T>;
        pub fn read(&self) -> Result<RwLockReadGuard<T>>;
        pub fn write(&self) -> Result<RwLockWriteGuard<T>>;
        more!();
    }
    pub struct RwLockReadGuard<T>;
    impl<T> crate::ops::Deref for RwLockReadGuard<T> { type Target = T; }
    pub struct RwLockWriteGuard<T>;
    impl<T> crate::ops::Deref for RwLockWriteGuard<T> { type Target = T; }
}

pub mod cell {
    pub struct RefCell<T>;
    impl<T> RefCell<T> {
        pub fn new(value: T) -> RefCell<T>;
        pub fn borrow(&self) -> Ref<T>;
        pub fn borrow_mut(&self) -> RefMut<T>;
        more!();
    }
    pub struct Ref<T>;
    impl<T> crate::ops::Deref for Ref<T> { type Target = T; }
    pub struct RefMut<T>;
    impl<T> crate::ops::Deref for RefMut<T> { type Target = T; }
}

pub mod ptr {
    pub struct NonNull<T>;
    impl<T> NonNull<T> {
        pub fn as_ref(&self) -> &T;
        pub fn as_mut(&mut self) -> &mut T;
        pub fn as_ptr(self) -> *mut T;
        more!();
    }
}

pub mod thread {
    pub struct LocalKey<T>;
    impl<T> LocalKey<T> {
        pub fn with<F: FnOnce(&T) -> R, R>(&self, step: F) -> R;
        pub fn try_with<F: FnOnce(&T) -> R, R>(&self, step: F) -> Result<R>;
        more!();
    }
}

pub mod slice {
    pub struct Iter<T>;
    impl<T> Iterator for Iter<T> { type Item = T; }
    impl<T> [T] {
        pub fn iter(&self) -> Iter<T>;
        pub fn iter_mut(&mut self) -> Iter<T>;
        pub fn first(&self) -> Option<&T>;
        pub fn last(&self) -> Option<&T>;
        more!();
    }
}

pub mod vec {
    pub struct Vec<T>;
    impl<T> Vec<T> {
        pub fn pop(&mut self) -> Option<T>;
        pub fn remove(&mut self, index: usize) -> T;
        more!();
    }
    impl<T> crate::ops::Deref for Vec<T> { type Target = [T]; }
}

pub mod string {
    pub struct String;
    impl String { more!(); }
    pub trait ToString { fn to_string(&self) -> String; }
}

pub mod borrow {
    pub trait ToOwned { fn to_owned(&self); fn clone_into(&self); }
}

pub mod mem {
    pub fn drop<T>(value: T);
    pub fn take<T>(place: &mut T) -> T;
    pub fn replace<T>(place: &mut T, value: T) -> T;
}

pub mod collections {
    pub struct HashMap<K, V>;
    impl<K, V> HashMap<K, V> {
        pub fn get(&self, key: &K) -> Option<&V>;
        pub fn get_mut(&mut self, key: &K) -> Option<&mut V>;
        pub fn remove(&mut self, key: &K) -> Option<V>;
        pub fn values(&self) -> crate::slice::Iter<V>;
        more!();
    }
}

pub mod iter {
    pub trait Iterator {
        type Item;
        fn next(&mut self) -> Option<Self::Item>;
        fn map<B, F: FnMut(Self::Item) -> B>(self, step: F);
        fn filter<F: FnMut(&Self::Item) -> bool>(self, test: F) -> crate::slice::Iter<Self::Item>;
        fn find<F: FnMut(&Self::Item) -> bool>(&mut self, test: F) -> Option<Self::Item>;
        fn any<F: FnMut(Self::Item) -> bool>(&mut self, test: F) -> bool;
        fn all<F: FnMut(Self::Item) -> bool>(&mut self, test: F) -> bool;
        more!();
    }
    pub trait IntoIterator { type Item; fn into_iter(self); }
    pub trait FromIterator<T> { fn from_iter(); }
    pub trait Extend<T> { fn extend(&mut self); }
}

pub mod task {
    pub enum Poll<T> { Ready(T), Pending }
    impl<T> Poll<T> { more!(); }
}

pub mod future {
    pub trait Future { type Output; fn poll(self); }
}

pub mod io {
    pub type Result<T> = crate::result::Result<T>;
    pub trait Read {
        fn read(self); fn read_vectored(self); fn read_to_end(self); fn read_to_string(self);
        fn read_exact(self); fn by_ref(self); fn bytes(self); fn chain(self); fn take(self);
        fn is_read_vectored(self); fn read_buf(self); fn read_buf_exact(self);
    }
    pub trait Write {
        fn write(self); fn write_vectored(self); fn flush(self); fn write_all(self);
        fn write_fmt(self); fn by_ref(self); fn is_write_vectored(self); fn write_all_vectored(self);
    }
}

pub mod os {
    pub mod fd {
        pub trait AsRawFd { fn as_raw_fd(&self); }
        pub trait AsFd { fn as_fd(&self); }
    }
    pub mod unix {
        pub mod io { pub use crate::os::fd::{AsFd, AsRawFd}; }
        pub mod prelude { pub use crate::os::fd::{AsFd, AsRawFd}; }
    }
    pub mod windows {
        pub mod io {
            pub trait AsRawHandle { fn as_raw_handle(&self); }
            pub trait AsRawSocket { fn as_raw_socket(&self); }
        }
    }
    pub mod wasi {
        pub mod io { pub use crate::os::fd::{AsFd, AsRawFd}; }
    }
}

pub mod ops {
    pub trait Deref { type Target; fn deref(&self); }
    pub trait DerefMut: Deref { fn deref_mut(&mut self); }
    pub trait Drop { fn drop(&mut self); }
}

pub mod marker {
    pub trait Copy: Clone {}
    pub trait Send {}
    pub trait Sync {}
    pub trait Sized {}
    pub trait Unpin {}
}

pub mod clone {
    pub trait Clone { fn clone(&self) -> Self; fn clone_from(&mut self); }
}

pub mod default {
    pub trait Default { fn default() -> Self; }
}

pub mod convert {
    pub trait From<T> { fn from(value: T) -> Self; }
    pub trait Into<T> { fn into(self); }
    pub trait TryFrom<T> { fn try_from(value: T); }
    pub trait AsRef<T> { fn as_ref(&self); }
    pub trait AsMut<T> { fn as_mut(&mut self); }
}

pub mod cmp {
    pub trait PartialEq { fn eq(&self); fn ne(&self); }
    pub trait Eq: PartialEq {}
    pub trait PartialOrd: PartialEq {
        fn partial_cmp(&self); fn lt(&self); fn le(&self); fn gt(&self); fn ge(&self);
    }
    pub trait Ord: PartialOrd { fn cmp(&self); fn max(self); fn min(self); fn clamp(self); }
}

pub mod hash {
    pub trait Hash { fn hash(&self); fn hash_slice(); }
}

pub mod str {
    impl str { more!(); }
    pub trait FromStr { fn from_str(text: &str); }
}

pub mod fmt {
    pub trait Debug { fn fmt(&self); }
    pub trait Display { fn fmt(&self); }
    pub trait Pointer { fn fmt(&self); }
}

pub mod error {
    pub trait Error {
        fn source(&self); fn description(&self); fn cause(&self); fn provide(&self);
        fn is(&self); fn downcast(self); fn downcast_ref(&self); fn downcast_mut(&mut self);
    }
}
