<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="0" failures="1" skipped="1" tests="4" time="0.052" timestamp="2027-01-02T18:55:09.599954+00:00" hostname="localhost"><testcase classname="tests.test_calc.TestCalc" name="test_adds" time="0.001"><failure message="assert -1 == 3&#10; +  where -1 = add(1, 2)">self = &lt;test_calc.TestCalc object at 0x7fc668b7b510&gt;

    def test_adds(self):
&gt;       assert add(1, 2) == 3
E       assert -1 == 3
E        +  where -1 = add(1, 2)

tests/test_calc.py:7: AssertionError</failure></testcase><testcase classname="tests.test_calc" name="test_keeps_zero[a - b]" time="0.001" /><testcase classname="tests.test_calc" name="test_later" time="0.000"><skipped type="pytest.skip" message="unconditional skip">/home/dev/calc/tests/test_calc.py:15: unconditional skip</skipped></testcase><testcase classname="tests.test_other" name="test_other" time="0.000" /></testsuite></testsuites>