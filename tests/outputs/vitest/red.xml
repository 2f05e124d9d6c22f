<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="4" failures="1" errors="0" time="0.012003789">
    <testsuite name="src/calc.test.js" timestamp="2027-01-02T18:55:29.540Z" hostname="localhost" tests="3" failures="1" errors="0" skipped="1" time="0.01019107">
        <testcase classname="src/calc.test.js" name="calc &gt; adds" time="0.008039435">
            <failure message="expected -1 to be 3 // Object.is equality" type="AssertionError">
AssertionError: expected -1 to be 3 // Object.is equality

- Expected
+ Received

- 3
+ -1
            </failure>
        </testcase>
        <testcase classname="src/calc.test.js" name="calc &gt; keeps zero" time="0.000361458">
        </testcase>
        <testcase classname="src/calc.test.js" name="calc &gt; later" time="0">
            <skipped/>
        </testcase>
    </testsuite>
    <testsuite name="src/other.test.js" timestamp="2027-01-02T18:55:29.549Z" hostname="localhost" tests="1" failures="0" errors="0" skipped="0" time="0.001812719">
        <testcase classname="src/other.test.js" name="other" time="0.000887564">
        </testcase>
    </testsuite>
</testsuites>
